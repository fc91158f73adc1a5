"""An OP3's profile, supervisor, watchdog and log, on made-up clocks."""

import json
import math
import shutil

import numpy as np
import pytest

from rondo_core.errors import RondoError
from rondo_core.log.format import Event
from rondo_core.log.reader import read_log
from rondo_ros.config.deployment import PROFILES, Deployment
from rondo_ros.config.options import Options
from rondo_ros.plan import plan
from rondo_ros.platforms.legged import Crouch
from rondo_ros.recording.recording import Recording
from rondo_ros.referee.referee import Referee
from rondo_ros.referee.state import MatchState
from tests.deploy_ros.drivers import supervise
from tests.deploy_ros.messages import angles, image, imu, pose, twist
from tests.deploy_ros.toy_humanoid import CROUCH, JOINTS, NOD, RAMP_STEP, STANCE, write_toy_humanoid
from tests.deploy_ros.toy_policy import CAMERA, write_toy_policy

ALONE = "blue: [blue1]\nreferee: false\n"
DUEL = "opponent: toy.onnx\nblue: [blue1]\nred: [red1]\n"
PLAYING = MatchState(number=1, phase="playing", events=((0.0, Event(kind="start")),))


@pytest.fixture
def deploy_op3(deploy, policy):
    def deploy_op3(game, roster=ALONE, camera=None):
        write_toy_humanoid(policy, game, camera)
        return deploy(roster)

    return deploy_op3


class Robot:
    """A supervisor, and servos that are at once where it sends them."""

    def __init__(self, deployment, start=CROUCH):
        self.supervisor, self.angles, self.now, self.match = supervise(deployment, "blue1"), start, 100.0, None
        self.run(0.1)

    def run(self, seconds, silent=()):
        """The targets that are sent."""
        supervisor, sent = self.supervisor, []
        for _ in range(round(40 * seconds)):
            now = self.now = self.now + 1 / 40
            supervisor.watch_clock(now, now)
            supervisor.watchdog_heard = now
            if self.match:
                supervisor.follow(self.match, now)
            messages = {"joint_angles": angles(now, JOINTS[::-1], self.angles[::-1]), "pose": pose(now, 1, 0)}
            messages["image"] = image(now, np.full((30, 40, 3), (round(40 * now) % 256, 0, 255), np.uint8))
            for name in supervisor.vital.keys() - silent:
                supervisor.vital[name].receive(messages.get(name, imu(now)), now)
            self.decision = supervisor.step(now, now)
            if self.decision.command.size:
                sent.append(self.decision.command)
                self.angles = sent[-1]
        return np.array(sent)

    def arm(self):
        self.supervisor.arm(self.now, self.now)
        return self


def largest_step(*targets):
    return abs(np.diff(np.vstack(targets), axis=0)).max()


def test_joints_go_by_name_but_for_those_that_fields_names(deploy_op3, tmp_path):
    own = "  joints: position\n  fields:\n    position[neck]: {head_pan: -1, offset: 0.25}\n#"
    (tmp_path / "mine.yaml").write_text((PROFILES / "op3.yaml").read_text().replace("  joints: position\n#", own))
    command = deploy_op3("walk", ALONE + "profile: mine.yaml").hardware("blue1").command
    sent = command.write(np.arange(1.0, 21), angles(0, [], []))
    expected = {"neck": -0.75, **dict(zip(JOINTS[1:], range(2, 21), strict=True))}
    assert dict(zip(sent.name, sent.position, strict=True)) == expected
    with pytest.raises(RondoError, match="lacks the joints head_tilt"):
        command.read(angles(0, sent.name[1:], sent.position[1:]))


def test_it_stands_between_matches_and_lets_go_once_it_has_crouched(deploy_op3):
    robot = Robot(deploy_op3("soccer", DUEL))
    robot.match = MatchState()
    assert not robot.run(1).size
    rising = robot.arm().run(1, silent={"pose"})
    assert robot.supervisor.state == "moving to the stance"
    assert largest_step(CROUCH, rising, robot.run(3)) < RAMP_STEP + 1e-6
    assert (robot.supervisor.state, *robot.angles) == ("waiting for the referee", *STANCE)

    robot.match = PLAYING
    played = robot.run(0.5)[-1]
    assert (robot.supervisor.state, robot.decision.step, played[0]) == ("driving", 19, pytest.approx(NOD, abs=0.011))
    robot.match = MatchState(number=1, phase="over")
    standing = robot.run(2)
    robot.supervisor.disarm()
    crouching = robot.run(4)
    assert largest_step(played, standing, crouching) < RAMP_STEP + 1e-6
    assert (standing[-1] == STANCE).all() and (crouching[-1] == CROUCH).all()
    robot.supervisor.emergency = True
    assert not robot.run(1).size


@pytest.mark.parametrize("match", [PLAYING, MatchState()], ids=["playing", "waiting"])
@pytest.mark.parametrize("source", ["joint_angles", "gyro"])
def test_a_lasting_fault_ends_in_the_crouch_and_disarms(deploy_op3, source, match):
    robot = Robot(deploy_op3("soccer", DUEL), STANCE).arm()
    robot.match = match
    robot.run(1)
    last = robot.run(0.55, silent={source})[-1]
    assert (robot.supervisor.state, robot.supervisor.fault) == ("stopped", f"{source} is stale")
    stops = robot.run(5, silent={source})
    assert (stops[:15] == last).all() and (stops[-1] == CROUCH).all()
    assert largest_step(last, stops) < RAMP_STEP + 1e-6
    assert not robot.supervisor.armed


def test_with_a_camera_it_steps_by_its_joints_and_crouches_once_that_freezes(deploy_op3):
    robot = Robot(deploy_op3("soccer", camera=CAMERA), STANCE).arm()
    assert robot.supervisor.pace is robot.supervisor.sensors["joint_angles"] and "pose" not in robot.supervisor.vital
    assert robot.run(1)[-1, 0] == pytest.approx(NOD, abs=0.011)
    assert (robot.run(6, silent={"image"})[-1] == CROUCH).all()
    assert robot.supervisor.fault == "image is stale" and not robot.supervisor.armed


def test_after_a_hang_it_starts_from_where_the_watchdog_has_put_it(deploy_op3):
    robot = Robot(deploy_op3("getup"), STANCE).arm()
    robot.run(1)
    robot.now += 1.5
    robot.angles = halfway = (STANCE + CROUCH) / 2
    assert largest_step(halfway, robot.run(0.5)) < RAMP_STEP + 1e-6


def test_the_watchdog_finishes_the_crouch_unless_the_policy_node_comes_back(deploy_op3):
    targets = []
    failsafe = Crouch(deploy_op3("walk").guard("blue1"), 1 / 40, "watchdog", targets.append)

    def sent(steps):
        targets.clear()
        for _ in range(steps):
            failsafe.tick(0.0)
        return list(targets)

    for nonsense in (np.zeros(2), STANCE * np.nan):
        failsafe.hear_command(nonsense)
    assert not failsafe.pending(0, True, False) and not sent(100)
    failsafe.hear_command(STANCE)
    assert not sent(39) and sent(5)
    failsafe.hear_command(STANCE)
    assert not sent(39)
    crouching = sent(200)
    assert largest_step(STANCE, crouching) == pytest.approx(RAMP_STEP)
    assert (crouching[-1] == CROUCH).all() and not failsafe.pending(0, True, False) and not sent(10)


def test_a_joint_far_out_of_range_is_an_objection_and_one_that_lags_a_warning(deploy_op3):
    robot = Robot(deploy_op3("walk"), np.degrees(CROUCH))
    assert "l_knee is at 131.78 rad, outside its range" in robot.supervisor.objection(robot.now, robot.now)
    robot.angles = CROUCH
    robot.run(0.1)
    assert robot.supervisor.objection(robot.now, robot.now) is None
    robot.arm().run(2)
    assert robot.supervisor.concerns == []
    robot.angles = CROUCH
    robot.run(1 / 40)
    assert robot.supervisor.concerns[0].startswith("l_knee does not follow")


def test_the_imu_is_averaged_over_a_control_period(deploy_op3):
    gyro = supervise(deploy_op3("walk"), "blue1").sensors["gyro"]
    for cycle, rate in enumerate([math.nan, 100, 25, 2, 3, 4]):
        gyro.receive(imu(1 + 0.008 * cycle, gyro=(rate, 0, -1)), 2)
    # The period of 25 ms takes in three whole cycles, and one millisecond of a fourth.
    assert gyro.reading() == pytest.approx([(25 + 8 * (2 + 3 + 4)) / 25, 0, -1])


def test_a_walker_needs_no_pose_and_stands_without_a_twist(deploy_op3):
    robot = Robot(deploy_op3("walk"), STANCE).arm()
    assert (robot.supervisor.twist.topic, robot.supervisor.tracked) == ("/blue1/cmd_vel", {})
    for sent, seconds, expected in (
        ((0.2, 0.1, -1), 0.4, [0.2, 0.1, -1]),
        ((0.2, 0, 0), 0.6, 0),
        ((math.nan, 0, 1), 0.1, 0),
    ):
        robot.supervisor.twist.receive(twist(*sent), robot.now)
        robot.run(seconds)
        assert robot.decision.fault is None
        assert robot.decision.readings["twist"] == pytest.approx(expected)


def test_the_referee_only_keeps_time_for_one_robot_alone(deploy_op3):
    with pytest.raises(RondoError, match=r"plays walk, but .* lists more than the one robot"):
        deploy_op3("walk", DUEL)
    referee = Referee(deploy_op3("getup", "blue: [blue1]"))
    referee.start(0)
    for now, phase in ((1, "playing"), (4.9, "playing"), (5.1, "over")):
        referee.bodies.streams["blue1"].receive(pose(now, 0, 0), now)
        referee.judge(now)
        assert referee.state.phase == phase
    assert referee.state.events[-1][1] == Event(kind="end")


def test_the_log_holds_a_fall_in_three_dimensions(deploy_op3, tmp_path):
    robot = Robot(deploy_op3("soccer", DUEL))
    fallen = pose(robot.now + 0.01, 1, 0)
    fallen.pose.position.z, fallen.pose.orientation.y, fallen.pose.orientation.w = 0.06, 0.6, 0.8
    robot.supervisor.tracked["blue1"].receive(fallen, robot.now)
    robot.run(1 / 40, silent={"pose"})
    recording = Recording(tmp_path, "blue1", robot.supervisor.deployment.match_info())
    recording.follow(PLAYING, robot.now, robot.supervisor.bodies.poses(robot.now))
    recording.decision("blue1", robot.now, robot.decision)
    recording.close(PLAYING, robot.now)
    log = read_log(recording.path)
    assert log.attitudes["blue1"][0] == pytest.approx([0.06, 0.8, 0, 0.6, 0])
    assert log.joints["blue1"].rows[0, 1:] == pytest.approx(CROUCH)
    assert [(each.fault, each.command.size) for _, each in log.decisions["blue1"]] == [("disarmed", 0)]
    assert {(each.model, each.joints) for each in log.info.robots} == {("op3", JOINTS)}


def command_topics(launch_file, folder, **arguments):
    nodes = plan(launch_file, {key: str(value) for key, value in arguments.items()}, folder)
    deployment = Deployment(Options(**json.loads(nodes[0].parameters.read_text())["/**"]["ros__parameters"]))
    robots = [node.namespace[1:] for node in nodes if node.executable == "policy"]
    return [deployment.hardware(name).profile.command.resolve(name) for name in robots]


def test_one_robot_has_the_vendors_topics_and_two_have_their_own(tmp_path, policy):
    with pytest.raises(RondoError, match="made for the robot 'turtlebot3', not 'op3'"):
        command_topics("op3", tmp_path, policy=policy)
    toy, vendors = write_toy_humanoid(tmp_path / "op3-soccer.onnx"), "/robotis/set_joint_states"
    assert command_topics("op3", tmp_path, policy=toy) == command_topics("sim", tmp_path, policy=toy) == [vendors]
    roster = shutil.copy(PROFILES.parent / "rosters" / "op3.yaml", tmp_path / "lab.yaml")
    for arguments in ({"policy": toy, "opponent": toy}, {"roster": roster}):
        assert command_topics("sim", tmp_path, **arguments) == [f"/blue1{vendors}", f"/red1{vendors}"]
    roster.write_text(roster.read_text().replace("namespaced: true", ""))
    with pytest.raises(RondoError, match="set 'namespaced: true'"):
        command_topics("team", tmp_path, roster=roster)


def test_wheels_and_legs_cannot_share_a_match(deploy, policy):
    write_toy_humanoid(policy)
    write_toy_policy(policy.with_name("wheels.onnx"), game="soccer", control_rate=40)
    with pytest.raises(RondoError, match="cannot play wheels"):
        deploy("blue: [blue1]\nred: [red1]\nopponent: wheels.onnx").hardware("red1")
