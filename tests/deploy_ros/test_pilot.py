"""The pilot's and the referee's decisions, and their timing, on made-up clocks."""

import math

import numpy as np
import pytest

from rondo_ros.match import Referee
from rondo_ros.pilot import Pilot
from rondo_ros.timing import Pacer
from tests.deploy_ros.conftest import TEAMS
from tests.deploy_ros.messages import joints, pose

EPOCH = 1.8e9


def step(pilot, steady, ahead=0.0, **places):
    """A control step with fresh readings. ROS's clock and the stamps are `ahead` of where they should be."""
    now = EPOCH + steady + ahead
    pilot.watch_clock(now, steady)
    pilot.watchdog_heard = steady
    pilot.sensors["odometry"].receive(joints(now, wheel_left_joint=0, wheel_right_joint=0), now)
    for name, place in {"blue1": (0, 0), **places}.items():
        pilot.bodies.streams[name].receive(pose(now, *place), now)
    return pilot.step(now, steady)


@pytest.fixture
def pilot(deploy):
    pilot = Pilot(deploy(TEAMS + "referee: false"), "blue1")
    pilot.arm(EPOCH, 0)
    return pilot


def test_neighbours_are_read_in_the_robots_frame(pilot):
    for tick in range(15):
        decision = step(pilot, tick / 10, blue1=(0.5, 0, math.pi / 2), red1=(-1 + 0.02 * tick, 1))
    # Facing along y, red1 is 1 m ahead and to the left, and crosses to the right at 0.2 m/s.
    assert decision.readings["opponents"][0] == pytest.approx([1, 1.22, 0, -0.2, 1], abs=1e-4)
    assert decision.readings["teammates"][0, -1] == 0
    assert decision.step == 14


@pytest.mark.parametrize("jump", [-3600, 5])
def test_a_jump_of_the_systems_clock_costs_one_step_and_the_memory(pilot, jump):
    assert step(pilot, 0.0, red1=(1, 0)).fault is None
    stopped = step(pilot, 0.1, jump, red1=(1, 0.5))
    assert (stopped.fault, *stopped.command) == (f"the clock jumped by {jump:+.1f} s", 0, 0)
    resumed = step(pilot, 0.2, jump, red1=(1, 0.5))
    assert (resumed.fault, resumed.step) == (None, 0)
    assert resumed.readings["opponents"][0] == pytest.approx([1, 0.5, 0, 0, 1])


def test_a_robot_without_a_roster_obeys_a_referee_that_it_hears(pilot, deploy):
    assert step(pilot, 0.0).command.any()
    pilot.follow(Referee(deploy()).state, 0.0)
    assert step(pilot, 0.1).fault == "waiting for the referee"


@pytest.mark.parametrize(("control", "sensor"), [(10, 20), (10, 10), (10, 25), (40, 125)])
def test_steps_come_on_readings_at_the_control_rate(control, sensor):
    pacer, rng = Pacer(1 / control, sensor), np.random.default_rng(0)
    readings = [(time + rng.normal(0, 0.02 / sensor), pacer.on_reading) for time in np.arange(0, 60, 1 / sensor)]
    ticks = [(time, pacer.on_timer) for time in np.arange(-0.0123, 60, 0.5 / control)]
    steps = [event for time, event in sorted(readings + ticks, key=lambda each: each[0]) if event(time)]
    assert len(steps) == pytest.approx(60 * control, rel=0.01)
    assert steps.count(pacer.on_timer) < 0.01 * len(steps)


def test_steps_go_on_without_readings():
    pacer = Pacer(0.1, 20)
    steps = [time for time in np.arange(0, 10, 0.05) if pacer.on_timer(time)]
    assert np.diff(steps).max() < 0.151


def test_every_evader_has_to_be_captured(deploy):
    referee = Referee(deploy("blue: [blue1]\nred: [red1, red2]"))

    def judge(now, **places):
        for name, place in places.items():
            referee.bodies.streams[name].receive(pose(now, *place), now)
        referee.judge(now)
        return referee.state.phase, referee.state.captured

    referee.start(0)
    assert judge(1.5, blue1=(0, 0), red1=(1, 0)) == ("countdown", set())
    assert referee.concern == "no pose of red2"
    assert judge(1.6, red2=(-1, 0)) == ("playing", set())
    assert judge(1.7, blue1=(0.69, 0)) == ("playing", set())
    assert judge(1.8, blue1=(0.71, 0)) == ("playing", {"red1"})
    assert judge(3.0, blue1=(-1, 0)) == ("playing", {"red1"}), "red2 was last seen there long ago"
    assert judge(3.1, red2=(-1, 0.2)) == ("over", {"red1", "red2"})
    assert referee.state.score == (1, 0)
