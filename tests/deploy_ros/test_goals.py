"""A robot that navigates by its odometry: the goals that it takes, when it drops them, and its drift."""

import cmath
import math
import random

import numpy as np
import pytest

from rondo_core.errors import RondoError
from rondo_ros.config.deployment import Deployment
from rondo_ros.config.options import Options
from rondo_ros.inputs.bodies import Bodies
from rondo_ros.referee.state import MatchState
from tests.deploy_ros import messages
from tests.deploy_ros.drivers import supervise
from tests.deploy_ros.toy_policy import write_toy_policy

PLACED = "blue: [{name: tb, start: [1, 0, 1.5708]}, other]\narena: {size: [8, 8], walls: [[-3, -3, 1, 1]]}\n"


def deployment(folder, roster=PLACED, speed=0.1, **options):
    write_toy_policy(folder / "toy.onnx", game="navigation", teams=(2, 0), sectors=16, speed=speed)
    (folder / "lab.yaml").write_text(f"policy: toy.onnx\nprofile: turtlebot3-odom\nreferee: false\n{roster}")
    return Deployment(Options(roster=str(folder / "lab.yaml"), **options))


class Robot:
    """It publishes `odom` and `scan`, and nothing else. Its odometry stands at (0.5, 0)."""

    def __init__(self, deployment, armed=True):
        self.supervisor, self.now, self.place, self.yaw = supervise(deployment, "tb"), 100.0, 0.5 + 0j, 0.0
        self.goals = self.supervisor.goals
        self.step()
        if armed:
            self.supervisor.arm(self.now, self.now)

    def step(self, speed=0.0, turn=0.0):
        supervisor, self.now = self.supervisor, self.now + 0.1
        odometry = messages.odometry(self.now, self.place.real, self.place.imag, self.yaw, speed, turn)
        scan = messages.scan(self.now, [random.gauss(2, 0.01) for _ in range(90)])
        for stream in supervisor.streams:
            stream.receive({"/tb/odom": odometry, "/tb/scan": scan}[stream.topic], self.now)
        supervisor.watchdog_heard = self.now
        return supervisor.step(self.now, self.now)

    def send(self, frame, x, y, orientation=(1.0, 0.0, 0.0, 0.0)):
        self.goals.stream.receive(messages.spatial_pose(0, (x, y, 0.0), orientation, frame), self.now)
        return self.step()


def stands(decision):
    """The toy policy would drive on without a goal."""
    return decision.fault == "waiting for a goal" and not decision.command.any()


@pytest.mark.parametrize(
    ("frame", "ahead", "in_arena", "heading"),
    [
        ("map", 1.5 - 1j, 2 + 2j, -1j),
        ("", 1.5 - 1j, 2 + 2j, -1j),
        ("odom", 1.5 + 2j, -1 + 2j, 1),
        ("/tb/odom", 1.5 + 2j, -1 + 2j, 1),
        ("base_link", 2 + 2j, -1 + 2.5j, 1),
    ],
)
def test_a_goal_is_placed_from_its_frame(tmp_path, frame, ahead, in_arena, heading):
    robot = Robot(deployment(tmp_path))
    assert robot.goals.stream.topic == "/tb/goal_pose" and stands(robot.step())
    readings = robot.send(frame, 2, 2).readings
    assert readings["goal"] == pytest.approx([ahead.real, ahead.imag, heading.real, heading.imag, 1], abs=1e-3)
    assert complex(*readings["goal_in_arena"]) == pytest.approx(in_arena, abs=1e-3)
    assert not robot.send(frame, 2, 2, (0.0, 0.0, 0.0, 0.0)).readings["goal"][2:4].any()


@pytest.mark.parametrize(
    ("roster", "goal", "cause"),
    [
        (PLACED, ("map", 5, 0), "outside the arena of 8 × 8 m"),
        (PLACED, ("map", -3, -3), "in a wall"),
        (PLACED, ("map", math.nan, 0), "not finite"),
        (PLACED, ("other/odom", 1, 0), "is in the frame 'other/odom'"),
        ("blue: [tb, other]", ("map", 1, 0), "give it a 'start'"),
    ],
)
def test_a_goal_that_is_refused_ends_the_last_one_too(tmp_path, roster, goal, cause):
    robot = Robot(deployment(tmp_path, roster))
    assert robot.send("odom", 1, 0).command.any()
    assert stands(robot.send(*goal))
    assert cause in robot.supervisor.concerns[0] and str(robot.goals) == "refused"
    assert robot.send("base_link", 0.5, 0).command.any() and not robot.supervisor.concerns


def test_a_static_transform_places_the_map_in_the_arena(tmp_path):
    robot = Robot(deployment(tmp_path))
    robot.supervisor.bodies.frames.hear(messages.transforms(0, {"map": ((1, -1, 0), (1, 0, 0, 0))}, "arena"))
    assert robot.send("map", 2, 2).readings["goal_in_arena"] == pytest.approx([3, 1])


def test_it_takes_goals_only_while_it_may_drive(tmp_path):
    robot = Robot(deployment(tmp_path), armed=False)
    supervisor = robot.supervisor
    robot.send("map", 2, 2)
    supervisor.arm(robot.now, robot.now)
    assert stands(robot.step()) and "as it is disarmed" in robot.goals.concerns[0]
    supervisor.follow(MatchState(number=1, phase="over"), robot.now)
    robot.send("map", 2, 2)
    supervisor.follow(MatchState(number=2, phase="countdown"), robot.now)
    assert robot.goals.goal is None and "no match is under way" in robot.goals.concerns[0]
    assert robot.send("map", 2, 2).fault == "waiting for the referee"
    supervisor.follow(MatchState(number=2, phase="playing"), robot.now)
    assert robot.step().command.any() and supervisor.state == "driving"


def rearm(robot):
    robot.supervisor.disarm()
    robot.supervisor.arm(robot.now, robot.now)


def pause(robot):
    robot.supervisor.follow(MatchState(), robot.now)
    robot.step()
    robot.supervisor.follow(MatchState(number=1, phase="playing"), robot.now)


def jump_the_clock(robot):
    robot.supervisor.watch_clock(robot.now, robot.now)
    robot.supervisor.watch_clock(robot.now + 50, robot.now)


@pytest.mark.parametrize(
    ("upset", "reason"),
    [
        (rearm, "it was disarmed"),
        (pause, "no match is under way"),
        (lambda robot: robot.supervisor.follow(MatchState(number=7, phase="playing"), robot.now), "another match"),
        (jump_the_clock, "clock"),
        (lambda robot: setattr(robot, "place", 0j), "/tb/odom was reset"),
        (lambda robot: [robot.step() for _ in range(10)], "game.seconds have passed"),
    ],
)
def test_no_goal_outlives_what_it_was_sent_under(tmp_path, upset, reason):
    robot = Robot(deployment(tmp_path, PLACED + "game: {seconds: 1}"))
    assert robot.send("map", 2, 2).command.any()
    upset(robot)
    assert not any(robot.step().command.any() for _ in range(3))
    assert reason in robot.goals.concerns[0] and str(robot.goals) == "dropped"


def test_a_goal_ends_once_the_robot_rests_at_it(tmp_path):
    robot = Robot(deployment(tmp_path))
    robot.send("base_link", 0.1, 0)
    assert str(robot.goals).endswith("0.10 m away")
    robot.goals.follow(np.zeros(2))
    assert str(robot.goals) == "reached" and stands(robot.step()) and not robot.supervisor.concerns


def test_the_leap_in_a_turtlebots_turn_rate_is_left_out(tmp_path):
    robot = Robot(deployment(tmp_path))
    robot.step(turn=-1.7)
    decision = robot.step(turn=123.2)
    assert stands(decision) and decision.readings["odometry"][1] == pytest.approx(-1.7)
    assert [robot.step(turn=123.2).fault for _ in range(6)][-1] == "odometry is stale"


def test_the_geofence_leaves_room_for_drift(tmp_path):
    guard = deployment(tmp_path).guard("tb")
    assert not guard.fault({}, {}, 4.4 + 0j) and guard.fault({}, {}, 4.6 + 0j)
    assert deployment(tmp_path, PLACED + "guard: {geofence_margin: 0.2}").guard("tb").fault({}, {}, 3.9 + 0j)
    assert deployment(tmp_path, "blue: [tb]\nmocap: vrpn_mocap").guard("tb").fault({}, {}, 1.45 + 0j)


def test_the_drift_that_shows_at_rest_is_taken_out_under_way(tmp_path):
    """The rate and the noise are those of a TurtleBot3 in a public bag."""
    stream = Bodies(deployment(tmp_path, "blue: [tb]"), "tb").streams["tb"]
    rng, reported, true, yaw, drift = random.Random(0), 0.5 + 0j, 0.5 + 0j, 0.0, math.radians(1.9) / 60
    for tick in range(1, 2400):
        seconds = tick / 20
        speed, turn = (0, 0) if seconds < 12 else (0, 0.01) if seconds < 20 else (0.2, 0.005)
        yaw += turn / 20
        true, reported = true + cmath.rect(speed / 20, yaw), reported + cmath.rect(speed / 20, yaw + drift * seconds)
        heading = yaw + drift * seconds + rng.gauss(0, 2e-4)
        stream.receive(messages.odometry(101 + seconds, reported.real, reported.imag, heading), 101 + seconds)
    assert abs(reported - true) > 0.7 and abs(stream.value.position - true) < 0.12


@pytest.mark.parametrize(("place", "gap", "clock_jumps"), [(3, 10, False), (0, 0.05, False), (0.1, 0.05, True)])
def test_the_correction_ends_when_the_odometry_is_reset(tmp_path, place, gap, clock_jumps):
    stream = Bodies(deployment(tmp_path), "tb").streams["tb"]
    for seconds in np.arange(1, 600, 0.25):
        stream.receive(messages.odometry(seconds, place, 0, math.radians(1.9) / 60 * seconds), seconds)
    assert stream.resets == 0 and cmath.phase(stream.value.heading) == pytest.approx(1.5708, abs=0.005)
    if clock_jumps:
        stream.forget()
    stream.receive(messages.odometry(seconds + gap, 0, 0), seconds + gap)
    assert stream.resets == 1 and stream.value[:2] == pytest.approx((1, 1j), abs=1e-4)


def test_driving_through_the_origin_is_no_reset_and_others_take_the_robots_word(tmp_path):
    stream = Bodies(deployment(tmp_path), "tb").streams["tb"]
    for tick in range(-20, 20):
        stream.receive(messages.odometry(10 + tick / 20, tick / 10, 0, tick / 10), 10 + tick / 20)
    assert stream.resets == 0 and Bodies(deployment(tmp_path)).streams["tb"].topic == "/tb/arena_pose"


def test_a_roster_takes_a_map_and_the_referee_does_not_repeat_it(tmp_path):
    (tmp_path / "lab.map").write_text("type octile\nheight 3\nwidth 4\nmap\n....\n.@..\n....\n")
    mapped = "arena: {map: lab.map, map_cell: 1}\nblue: [{name: tb, start: [%g, 0, 0]}]"
    match = deployment(tmp_path, mapped % 1).match_config
    assert (match.arena.size, match.arena.walls, match.venue.arena.walls) == ((4, 3), ((-0.5, 0, 1, 1),), ())
    with pytest.raises(RondoError, match=r"line 5: .* is in a wall"):
        deployment(tmp_path, mapped % 0.1)


def test_the_simulator_gives_starts_to_robots_that_have_none_if_it_can(tmp_path):
    robots = deployment(tmp_path, "blue: [tb, other]", simulated=True).roster.blue
    assert np.array([robot.start for robot in robots])[:, :2] == pytest.approx(np.array([[-1, 0], [1, 0]]))
    with pytest.raises(RondoError, match="give it a 'start'"):
        deployment(tmp_path, PLACED, simulated=True)
