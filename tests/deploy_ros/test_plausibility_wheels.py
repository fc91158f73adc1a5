"""Senses that lie, and fair play that looks like it, on wheels."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rondo_ros.referee.state import MatchState
from tests.deploy_ros.measured_body import UP, Y_UP, Body, freeze, swap
from tests.deploy_ros.messages import image, imu, joints
from tests.deploy_ros.test_drone import ALONE
from tests.deploy_ros.toy_policy import CAMERA, write_toy_policy


class Burger(Body):
    """`grip` is the share of its wheels' motion that it makes. While it drives, it turns at `turn`."""

    def __init__(self, deployment, place=(-1, 0, 0.1), turn=0.0):
        super().__init__(deployment, place)
        self.grip, self.turn, self.stalled, self.lift, self.encoders = 1.0, turn, False, 0.0, 1.0

    def move(self, seconds):
        speed, turn = (self.command[0], self.turn) if self.command.any() and not self.stalled else (0.0, 0.0)
        self.place += self.attitude.apply([self.grip * speed * seconds, 0, 0])
        self.attitude *= Rotation.from_rotvec([0, 0, self.grip * turn * seconds])
        left, right = self.rng.normal([speed - 0.08 * turn, speed + 0.08 * turn], 0.003) * self.encoders
        streams = {stream.topic: stream for stream in self.supervisor.streams}
        streams["/blue1/joint_states"].receive(
            joints(self.now, wheel_left_joint=left, wheel_right_joint=right), self.now
        )
        if "imu" not in self.silent:
            force = self.attitude.inv().apply(UP + np.array([0, 0, self.lift]))
            felt = imu(self.now, self.rng.normal([0, 0, self.grip * turn], 0.02), self.rng.normal(force, 0.2))
            streams["/blue1/imu"].receive(felt, self.now)
        if self.supervisor.camera:
            self.supervisor.camera.receive(image(self.now, self.rng.integers(0, 255, (30, 40, 3), np.uint8)), self.now)


@pytest.fixture
def arena(deploy, policy):
    write_toy_policy(policy, speed=0.19)
    return deploy(ALONE + "obstacles: [obstacle1]")


def lift(robot):
    robot.grip, robot.place = 0.0, robot.place + np.array([0, 0, 0.08])


def tip(robot):
    robot.attitude *= Rotation.from_euler("x", 0.5)


def misreport(change):
    return lambda robot: setattr(robot, "report", change)


LIES = {
    "frozen": (freeze, "repeats one pose|has frozen"),
    "frozen with noise": (lambda robot: freeze(robot, 0.002), "does not follow its wheels"),
    "swapped": (swap, "jumped by 1."),
    "jumped": (misreport(lambda place, attitude: (place + np.array([0, 0.25, 0]), attitude)), "jumped by 0.2"),
    "flipped": (misreport(lambda place, turn: (place, turn * Rotation.from_euler("z", math.pi))), "jumped by 1"),
    "origin": (misreport(lambda *_: (np.zeros(3), Rotation.identity())), "repeats one pose"),
    "lifted": (lift, "is it lifted"),
    "tipped": (tip, "tipped over"),
    "dead encoders": (lambda robot: setattr(robot, "encoders", 0.0), "its odometry does not follow"),
}


@pytest.mark.parametrize("silent", [set(), {"imu"}], ids=["imu", "no imu"])
@pytest.mark.parametrize("lie", LIES)
def test_a_lie_stops_a_burger_within_a_second_and_for_good(arena, lie, silent):
    robot, (tell, why) = Burger(arena), LIES[lie]
    robot.silent = silent
    tell(robot.play())
    robot.assert_stops("")
    assert any(each in robot.supervisor.fault for each in why.split("|"))


@pytest.mark.parametrize(
    ("report", "why"),
    [
        (lambda place, attitude: (np.zeros(3), Rotation.identity()), "has frozen"),
        (lambda place, attitude: (np.array([0.5, 0.5, 0.1]) + 1e-3 * np.sin(1e4 * place), attitude), "not follow"),
        (lambda place, attitude: (place, attitude * Rotation.from_euler("z", math.pi / 2)), "not follow"),
        (lambda place, attitude: (Y_UP.apply(place), Y_UP * attitude * Y_UP.inv()), "in another frame"),
    ],
    ids=["at the origin", "another body", "defined sideways", "y up"],
)
def test_a_pose_that_is_wrong_from_the_start_shows_as_it_drives_off(arena, report, why):
    robot = Burger(arena, turn=0.8)
    robot.report = report
    robot.run(1)
    robot.supervisor.arm(robot.now, robot.now)
    robot.assert_stops(why)


def test_a_world_with_y_up_keeps_it_from_arming(arena):
    robot = Burger(arena)
    robot.report = lambda place, attitude: (Y_UP.apply(place), Y_UP * attitude)
    robot.run(1)
    assert "y up" in robot.supervisor.objection(robot.now, robot.now)


def test_the_gyro_shows_a_frozen_pose_even_where_it_could_be_blocked(arena):
    robot = Burger(arena, turn=1.0).play()
    robot.others["blue2"] = robot.place + robot.attitude.apply([0.2, 0, 0])
    freeze(robot, 0.002)
    robot.assert_stops("turns otherwise than its gyro")


@pytest.mark.parametrize("stalled", [False, True], ids=["slipping", "stalled"])
@pytest.mark.parametrize(
    ("place", "others"),
    [((1.38, 0, 0.1), {}), ((-0.26, 1, 0.1), {}), ((0, 0, 0.1), {"red1": (0.15, 0.15, 0.1)})],
    ids=["wall", "obstacle", "robot"],
)
def test_a_robot_that_is_blocked_plays_on(arena, place, others, stalled):
    robot = Burger(arena, place, turn=0.5)
    robot.grip, robot.stalled, robot.others = 0.0, stalled, robot.others | others
    assert robot.play().run(5) is None


@pytest.mark.parametrize("upset", ["a body is lost", "one odometry is NaN"])
def test_an_earlier_upset_hides_no_lie(arena, upset):
    robot = Burger(arena).play()
    if upset == "a body is lost":
        robot.silent = {"red1"}
        assert robot.run(4) is None
    else:
        robot.supervisor.sensors["odometry"].receive(
            joints(robot.now + 0.01, wheel_left_joint=math.nan, wheel_right_joint=0), robot.now
        )
    freeze(robot, 0.002)
    robot.assert_stops("does not follow its wheels")


def test_a_clock_that_is_as_far_off_as_arming_allows_stops_no_robot_that_weaves(arena):
    robot = Burger(arena)
    robot.late = 0.24
    robot.play()
    for tick in range(80):
        robot.turn = 2.0 * (-1) ** (tick // 5)
        assert robot.run(0.1) is None


def test_what_is_behind_it_blocks_nothing(arena):
    robot = Burger(arena, (0.26, 1, 0.1))
    robot.grip = 0.0
    robot.run(1)
    robot.supervisor.arm(robot.now, robot.now)
    robot.assert_stops("nothing blocks it")


def test_it_plays_on_when_it_slips_is_pushed_or_its_tracker_glitches(arena):
    robot = Burger(arena, turn=0.3).play()
    robot.grip = 0.5
    assert robot.run(3) is None
    for push in (0.5j, -0.5, 0.5):
        for _ in range(3):
            robot.place[:2] += 0.1 * np.array([push.real, push.imag])
            assert robot.run(0.1) is None
        assert robot.run(1) is None
    swap(robot)
    assert robot.run(0.1) is None
    robot.report = lambda *measured: measured
    assert robot.run(1) is None
    assert robot.supervisor.bodies.tracks.position[0, 0] == pytest.approx(complex(*robot.place[:2]), abs=0.01)


def test_it_may_be_carried_between_matches(deploy):
    robot = Burger(deploy())
    robot.supervisor.arm(robot.now, robot.now)
    for phase, place in (
        ("playing", (-1, 0, 0.1)),
        ("over", (0, 0, 0.8)),
        ("countdown", (0, 1, 0.1)),
        ("playing", None),
    ):
        robot.place = np.array(place or robot.place, float)
        for _ in range(10):
            robot.supervisor.follow(MatchState(number=1, phase=phase), robot.now)
            assert robot.run(0.1) is None
    assert robot.supervisor.state == "driving"


@pytest.fixture
def from_pixels(deploy, policy):
    write_toy_policy(policy, game="soccer", camera=CAMERA, speed=0.19)
    return deploy(ALONE)


def test_a_camera_policy_is_fenced_by_a_pose_that_the_roster_does_not_name(from_pixels):
    robot = Burger(from_pixels, (1, 0, 0.1)).play()
    robot.run(5)
    assert (robot.supervisor.fault, robot.place[0]) == ("outside the geofence", pytest.approx(1.48, abs=0.03))


def test_among_untracked_robots_it_may_be_blocked_anywhere_but_not_leave_the_arena(from_pixels):
    robot = Burger(from_pixels, (0, 0, 0.1))
    robot.silent = {"blue2", "red1", "ball"}
    freeze(robot.play(), 0.002)
    assert robot.run(10) > 5 and "went beyond the geofence" in robot.supervisor.fault
    assert robot.place[0] == pytest.approx(1.48, abs=0.05)


def test_once_it_has_had_that_pose_it_needs_it_until_it_is_disarmed(from_pixels):
    robot = Burger(from_pixels).play()
    robot.silent = set(robot.supervisor.tracked)
    robot.assert_stops("pose is stale")
    robot.supervisor.fault = None
    assert robot.play().run(1) is None


@pytest.mark.parametrize(("handle", "why"), [(tip, "tipped"), (lambda robot: setattr(robot, "lift", 2.5), "lifted")])
def test_with_no_pose_at_all_the_imu_tells(from_pixels, handle, why):
    robot = Burger(from_pixels)
    robot.silent = set(robot.supervisor.tracked)
    handle(robot.play())
    handle(robot)
    robot.assert_stops(why)
