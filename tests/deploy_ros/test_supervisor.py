"""The supervisor's and the referee's decisions, and their timing, on made-up clocks."""

import math

import numpy as np
import pytest

from rondo_core.errors import RondoError
from rondo_core.games.tracking import TrackingRules
from rondo_core.log.format import Event
from rondo_ros.control.timing import Pacer
from rondo_ros.referee.referee import Referee
from rondo_ros.referee.state import MatchState
from tests.deploy_ros.conftest import TEAMS
from tests.deploy_ros.drivers import supervise
from tests.deploy_ros.messages import joints, pose
from tests.deploy_ros.toy_policy import write_toy_policy

EPOCH = 1.8e9


def step(supervisor, steady, ahead=0.0, **places):
    """A control step with fresh readings. ROS's clock and the stamps are `ahead` of where they should be."""
    now = EPOCH + steady + ahead
    supervisor.watch_clock(now, steady)
    supervisor.watchdog_heard = steady
    supervisor.sensors["odometry"].receive(joints(now, wheel_left_joint=0, wheel_right_joint=0), now)
    for name, place in {supervisor.name: (0, 0), **places}.items():
        supervisor.bodies.streams[name].receive(pose(now, *place), now)
    return supervisor.step(now, steady)


@pytest.fixture
def supervisor(deploy):
    supervisor = supervise(deploy(TEAMS + "referee: false"), "blue1")
    supervisor.arm(EPOCH, 0)
    return supervisor


def test_neighbours_are_read_in_the_robots_frame(supervisor):
    for tick in range(15):
        decision = step(supervisor, tick / 10, blue1=(0.5, 0, math.pi / 2), red1=(-1 + 0.02 * tick, 1))
    # Facing along y, red1 is 1 m ahead and to the left, and crosses to the right at 0.2 m/s.
    assert decision.readings["opponents"][0] == pytest.approx([1, 1.22, 0, -0.2, 1], abs=1e-4)
    assert decision.readings["teammates"][0, -1] == 0
    assert decision.step == 14


@pytest.mark.parametrize("jump", [-3600, 5])
def test_a_jump_of_the_systems_clock_costs_one_step_and_the_memory(supervisor, jump):
    assert step(supervisor, 0.0, red1=(1, 0)).fault is None
    stopped = step(supervisor, 0.1, jump, red1=(1, 0.5))
    assert (stopped.fault, *stopped.command) == (f"the clock jumped by {jump:+.1f} s", 0, 0)
    resumed = step(supervisor, 0.2, jump, red1=(1, 0.5))
    assert (resumed.fault, resumed.step) == (None, 0)
    assert resumed.readings["opponents"][0] == pytest.approx([1, 0.5, 0, 0, 1])


def test_a_robot_without_a_roster_obeys_a_referee_that_it_hears(supervisor, deploy):
    assert step(supervisor, 0.0).command.any()
    supervisor.follow(Referee(deploy()).state, 0.0)
    assert step(supervisor, 0.1).fault == "waiting for the referee"


def in_play(supervisor, steady, *events, config=None):
    """The robot is armed, and hears of a match that has started."""
    events = [(0.0, event) for event in (Event(kind="start"), *events)]
    supervisor.follow(MatchState(number=1, phase="playing", events=events, venue=config), steady)
    if not supervisor.armed:
        supervisor.arm(EPOCH, steady)
    return supervisor


def test_a_fast_evader_drives_within_a_real_burgers_limit_until_it_is_captured(deploy, tmp_path):
    write_toy_policy(tmp_path / "evader.onnx", team="red", speed=0.3)
    supervisor = in_play(supervise(deploy("opponent: evader.onnx\nblue: [blue1]\nred: [red1, red2]"), "red1"), 0)
    decision = step(supervisor, 0.0, blue1=(1, 0), red2=(0, 1))
    assert decision.command[0] == pytest.approx(0.2097, abs=1e-4)
    assert decision.readings["opponents"][0, :2] == pytest.approx([1, 0])
    assert decision.readings["teammates"][0, :2] == pytest.approx([0, 1])
    for tick in range(1, 30):
        in_play(supervisor, tick / 10, Event(kind="capture", robots=("blue1", "red1")))
        assert not step(supervisor, tick / 10).command.any()
    assert (supervisor.state, supervisor.armed, supervisor.fault) == ("captured", True, None)


def test_red_sees_the_same_game_as_blue_on_a_pitch_turned_half_round(deploy_soccer):
    deployment = deploy_soccer("opponent: toy.onnx\nblue: [blue1, blue2]\nred: [red1, red2]")
    places = [(-0.5, 0.2, 0.0), (-0.9, -0.4, 1.0), (0.7, 0.1, 2.0), (0.2, 0.6, 3.0), (0.1, 0.3, 0.0)]
    turned = [(-x, -y, yaw + math.pi) for x, y, yaw in places]
    blue, red = (
        step(in_play(supervise(deployment, names[0]), 0), 0.0, **dict(zip(names, where, strict=True))).readings
        for names, where in (
            (["blue2", "blue1", "red1", "red2", "ball"], places),
            (["red2", "red1", "blue1", "blue2", "ball"], turned),
        )
    )
    assert blue["ball"][0] == pytest.approx([0.6, 0.1, 0, 0, 1])
    assert blue["goals"] == pytest.approx(np.array([[1.7, -0.2, 0.7], [-0.7, -0.2, 0.7]]))
    assert blue["shirt"] == [1]
    for name, values in blue.items():
        assert red[name] == pytest.approx(values, abs=1e-6), name


def test_a_lone_robot_plays_on_with_its_memory_while_the_ball_is_lost(deploy_soccer):
    supervisor = supervise(deploy_soccer("blue: [blue1]\nred:\nreferee: false"), "blue1")
    supervisor.arm(EPOCH, 0)
    sightings = [{"ball": (1, 0)}, *[{}] * 40, {"ball": (0, 0.5)}]
    decisions = [step(supervisor, tick / 10, **places) for tick, places in enumerate(sightings)]
    assert [decision.step for decision in decisions] == list(range(42))
    assert not decisions[-2].readings["ball"].any()
    assert decisions[-1].readings["ball"][0] == pytest.approx([0, 0.5, 0, 0, 1])


def test_a_ball_that_is_put_on_a_spot_does_not_seem_to_fly(deploy_soccer):
    supervisor = in_play(supervise(deploy_soccer(), "blue1"), 0)
    step(supervisor, 0.0, ball=(1.1, 0.7))
    in_play(supervisor, 0.1, Event(kind="restart", spot=(0.6, 0.4)))
    step(supervisor, 0.1, ball=(1.1, 0.7))
    assert step(supervisor, 0.2, ball=(0.6, 0.4)).readings["ball"][0] == pytest.approx([0.6, 0.4, 0, 0, 1])
    assert step(supervisor, 0.3, ball=(0.63, 0.4)).readings["ball"][0, 2] > 0.1


def test_a_robot_does_not_play_on_another_pitch_than_the_referees(deploy_soccer):
    referee = Referee(deploy_soccer(TEAMS + "game: {goal_width: 0.5}"))
    heard = MatchState.model_validate_json(referee.state.model_dump_json())
    supervisor = in_play(supervise(deploy_soccer(), "blue1"), 0, config=heard.venue)
    decision = step(supervisor, 0.0)
    assert decision.fault.startswith("game.goal_width is 0.5 for the referee and 0.7 here")
    assert not decision.command.any()
    assert supervisor.objection(EPOCH, 0.0) == decision.fault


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


def test_a_game_without_a_judge_is_refused(deploy):
    deployment = deploy()
    deployment.game = TrackingRules()
    with pytest.raises(RondoError, match="no judge for the game 'tracking'"):
        Referee(deployment)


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


def test_a_robot_stops_while_an_object_of_its_game_is_lost(deploy, policy):
    write_toy_policy(policy, objects=({"name": "box"},))
    supervisor = supervise(deploy(TEAMS + "referee: false"), "blue1")
    supervisor.arm(EPOCH, 0)
    sightings = [{"box": (1, 0)}, *[{}] * 8, {"box": (1, 0)}]
    faults = [step(supervisor, tick / 10, **places).fault for tick, places in enumerate(sightings)]
    assert faults[:5] == [None] * 5 and faults[6:] == ["no pose of box"] * 3 + [None]
