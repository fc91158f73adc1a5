"""Senses that lie, and fair play that looks like it, on legs."""

import math

import pytest
from scipy.spatial.transform import Rotation

from tests.deploy_ros.measured_body import UP, Y_UP, Body, freeze, swap
from tests.deploy_ros.messages import angles, imu
from tests.deploy_ros.test_drone import ALONE
from tests.deploy_ros.toy_humanoid import CROUCH, JOINTS, STANCE, write_toy_humanoid


class Humanoid(Body):
    """It sways from side to side at 2 Hz as it walks along x, and may fall."""

    rate = 40

    def __init__(self, deployment):
        super().__init__(deployment, (-1, 0, 0.25))
        self.angles, self.pitch, self.falling, self.dead = STANCE, 0.0, 0.0, set()

    def move(self, seconds):
        self.pitch = min(math.pi / 2, self.pitch + self.falling * seconds)
        before, self.attitude = (
            self.attitude,
            Rotation.from_euler("xy", [0.08 * math.sin(4 * math.pi * self.now), self.pitch]),
        )
        self.place[0] += 0.3 * seconds
        if "imu" not in self.dead:
            gyro = (before.inv() * self.attitude).as_rotvec() / seconds
            self.felt = self.rng.normal(gyro, 0.03), self.rng.normal(self.attitude.inv().apply(UP), 0.3)
        if self.command.size and "servos" not in self.dead:
            self.angles = self.command
        self.supervisor.sensors["joint_angles"].receive(angles(self.now, JOINTS, self.angles), self.now)
        for name in ("gyro", "accelerometer"):
            self.supervisor.sensors[name].receive(imu(self.now, *self.felt), self.now)


@pytest.fixture
def humanoid(deploy, policy):
    write_toy_humanoid(policy)
    return Humanoid(deploy(ALONE))


def raise_up(robot):
    for _ in range(8):
        robot.place[2] += 0.02
        robot.run(0.025)


@pytest.mark.parametrize(
    ("tell", "why"),
    [
        (freeze, ""),
        (lambda robot: freeze(robot, 0.002), "its pose is still while its gyro sways"),
        (swap, "jumped"),
        (raise_up, "is it lifted"),
        (lambda robot: robot.dead.add("imu"), "the IMU or its bus is dead"),
    ],
    ids=["frozen", "frozen with noise", "swapped", "lifted", "dead imu"],
)
def test_a_lie_stops_a_humanoid(humanoid, tell, why):
    tell(humanoid.play())
    humanoid.assert_stops(why)


def test_a_humanoid_plays_on_through_occlusions_shorter_than_the_time_out(humanoid):
    humanoid.play()
    for hidden in (0.2, 0.3, 0.35, 0.45):
        for silent, seconds in (({"blue1"}, hidden), (set(), 0.9)):
            humanoid.silent = silent
            assert humanoid.run(seconds) is None


def test_a_fall_is_no_lie(humanoid):
    humanoid.play().falling = 4.0
    assert humanoid.run(3) is None


def test_a_humanoid_whose_pose_has_y_up_does_not_arm(humanoid):
    humanoid.report = lambda place, attitude: (Y_UP.apply(place), Y_UP * attitude)
    humanoid.run(1)
    assert "y up" in humanoid.supervisor.objection(humanoid.now, humanoid.now)


def test_a_bus_that_was_dead_before_arming_shows_on_the_way_to_the_stance(humanoid):
    humanoid.angles, humanoid.dead = CROUCH, {"servos"}
    humanoid.run(0.5)
    humanoid.supervisor.arm(humanoid.now, humanoid.now)
    humanoid.assert_stops("is the servos' bus dead")
