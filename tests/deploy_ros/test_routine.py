"""The excitation routine's bounds, on made-up clocks."""

import cmath
from collections import deque

import numpy as np
import pytest

from rondo_core.errors import RondoError
from rondo_ros.config.deployment import Deployment
from rondo_ros.config.options import Options
from rondo_ros.control.exciter import Exciter
from rondo_ros.plan import plan
from tests.deploy_ros.drivers import supervise
from tests.deploy_ros.messages import angles, imu, joints, pose
from tests.deploy_ros.test_drone import Crazyflie, Flight
from tests.deploy_ros.toy_drone import write_toy_drone
from tests.deploy_ros.toy_humanoid import JOINTS, STANCE, write_toy_humanoid


def exciter(policy, **options):
    deployment = Deployment(Options(policy=str(policy), namespace="blue1", excite=True, **options))
    return supervise(deployment, "blue1", kind=Exciter)


def sense(supervisor, now, place=0j, yaw=0.0, force=(0, 0, 9.81), posture=STANCE, twist=(0, 0)):
    supervisor.watchdog_heard = now
    if "joint_angles" in supervisor.sensors:
        supervisor.sensors["joint_angles"].receive(angles(now, JOINTS, posture), now)
        for name in ("gyro", "accelerometer"):
            supervisor.sensors[name].receive(imu(now, force=force), now)
    else:
        left, right = twist[0] - 0.08 * twist[1], twist[0] + 0.08 * twist[1]
        supervisor.sensors["odometry"].receive(joints(now, wheel_left_joint=left, wheel_right_joint=right), now)
        supervisor.tracked["blue1"].receive(pose(now, place.real, place.imag, yaw), now)
    return supervisor.step(now, now)


def test_a_fast_and_late_robot_stays_in_its_circle_until_the_time_is_up(policy):
    supervisor, middle = exciter(policy, seconds=60), 0.5 + 0.5j
    place, yaw, on_their_way, distances = middle, 0.0, deque([np.zeros(2)] * 3), []
    sense(supervisor, 1.0, place)
    supervisor.arm(1.0, 1.0)
    speed = turn = 0.0
    while supervisor.armed:
        on_their_way.append(sense(supervisor, 1.1 + len(distances) / 10, place, yaw, twist=(speed, turn)).command)
        speed, turn = 1.3 * on_their_way.popleft()
        place, yaw = place + cmath.rect(speed / 10, yaw + turn / 20), yaw + turn / 10
        distances.append(abs(place - middle))
    assert (supervisor.state, len(distances)) == ("finished", 600)
    assert 0.25 < max(distances) < 0.5


def test_it_stops_outside_its_circle_and_does_not_arm_where_that_meets_a_wall(policy):
    supervisor = exciter(policy, radius=0.3)
    sense(supervisor, 1.0, 1.2 + 0j)
    assert "leaves the geofence" in supervisor.objection(1.0, 1.0)
    sense(supervisor, 1.1, 1.1 + 0j)
    assert supervisor.objection(1.1, 1.1) is None
    supervisor.arm(1.1, 1.1)
    for step, y in enumerate((0.1, 0.2, 0.29)):
        assert sense(supervisor, 1.2 + step / 10, complex(1.1, y)).command.any()
    stopped = sense(supervisor, 1.5, 1.1 + 0.31j)
    assert (stopped.fault, *stopped.command) == ("outside the routine's circle", 0, 0)


def test_a_humanoid_needs_no_pose_keeps_within_its_swing_and_stops_if_it_falls(tmp_path):
    supervisor = exciter(write_toy_humanoid(tmp_path / "op3.onnx", "walk"), swing=0.2)
    supervisor.arm(1.0, 1.0)
    targets = [STANCE]
    for step in range(400):
        targets.append(sense(supervisor, 1 + step / 40, posture=targets[-1]).command)
    offsets = np.array(targets) - STANCE
    reach = dict(zip(JOINTS, abs(offsets).max(0), strict=True))
    assert max(reach.values()) <= 0.2
    assert min(reach["l_el"], reach["head_pan"], reach["r_knee"]) > 0.1 and reach["l_hip_yaw"] == 0
    assert sense(supervisor, 11.0, force=(9.81, 0, 0)).fault == "it is not upright"


class Draught(Crazyflie):
    """It obeys 0.3 s late, and drifts."""

    def __init__(self):
        super().__init__()
        self.on_their_way = deque([np.zeros(3)] * 3)

    def send(self, velocity):
        self.on_their_way.append(velocity)
        super().send(self.on_their_way.popleft() + np.array([0.03, 0, 0]))


@pytest.mark.parametrize("radius", [0.25, 0.5, 1.5])
def test_a_late_drone_in_a_draught_takes_off_stays_in_its_circle_and_lands(deploy, policy, radius):
    write_toy_drone(policy)
    flight = Flight(deploy(excite=True, namespace="blue1", seconds=40, radius=radius), Exciter, Draught)
    flight.drone.yaw = 2.0
    flight.take_off()
    distances, speeds = [], []
    while flight.run(0.1).supervisor.armed:
        distances.append(np.hypot(*flight.drone.place[:2]))
        speeds.append(np.hypot(*flight.decision.command))
    assert (flight.supervisor.state, flight.supervisor.fault) == ("finished", None)
    assert len(distances) == pytest.approx(400, abs=10) and 0.3 * radius < max(distances) < radius
    assert 0.45 < max(speeds) <= 0.5 + 1e-6
    flight.run(4).assert_landed()


def test_a_drone_that_is_blown_out_of_its_circle_lands(deploy, policy):
    write_toy_drone(policy)
    flight = Flight(deploy(excite=True, namespace="blue1", radius=0.25), Exciter).take_off()
    while flight.run(0.02).supervisor.armed:
        flight.drone.place[0] += 0.005
    assert flight.supervisor.fault == "outside the routine's circle"
    flight.run(4).assert_landed()


def test_the_launch_singles_one_robot_out_of_a_roster(deploy, tmp_path):
    roster = deploy("blue: [blue1, {name: blue2, mocap: Burger2}]\nred: [red1]\nobstacles: [pillar]").options.roster
    nodes = plan("excite", {"roster": roster, "namespace": "blue2"}, tmp_path)
    assert [(node.namespace, node.executable) for node in nodes] == [("/blue2", "watchdog"), ("/blue2", "policy")]
    sources = deploy(excite=True, namespace="blue2").pose_sources()
    assert sources.keys() == {"blue2", "ball"}
    with pytest.raises(RondoError, match="no policy drives red1"):
        plan("excite", {"roster": roster, "namespace": "red1"}, tmp_path)
