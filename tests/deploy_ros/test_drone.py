"""A drone's supervisor and its watchdog on made-up clocks, against the rules of a Crazyflie's firmware."""

import math

import numpy as np
import pytest

from rondo_core.errors import RondoError
from rondo_core.log.format import Event
from rondo_ros.control.supervisor import Supervisor
from rondo_ros.platforms.registry import platform_of
from rondo_ros.referee.referee import Referee
from rondo_ros.referee.state import MatchState
from tests.deploy_ros.conftest import TEAMS
from tests.deploy_ros.drivers import supervise
from tests.deploy_ros.messages import pose, words
from tests.deploy_ros.toy_drone import HEIGHT, write_toy_drone
from tests.deploy_ros.toy_policy import write_toy_policy

EPOCH, TICK = 1.8e9, 0.02
ALONE = TEAMS + "referee: false\n"
START = (0.0, Event(kind="start"))


class Crazyflie:
    """The firmware's commander and planner, on a body with no inertia. It shares no code with Rondo."""

    listening = True

    def __init__(self):
        self.place, self.yaw, self.velocity = np.zeros(3), 0.0, np.zeros(3)
        self.armed = self.streamed = self.landing = self.deaf = False
        self.silence, self.strength, self.calls = 0.0, 1.0, []

    @property
    def motors(self):
        return self.armed and (self.silence < 2 if self.streamed else self.landing)

    def send(self, velocity):
        self.velocity, self.streamed, self.landing, self.silence = velocity, True, False, 0.0

    def call(self, service):
        if not self.deaf:
            self.calls.append(service)
            self.armed |= service == "arm"
            self.landing |= service == "land"
            self.streamed &= service != "release"
            self.check()

    def answered(self):
        return not self.deaf

    def tick(self):
        self.silence += TICK
        if self.motors:
            self.place += TICK * self.strength * (self.velocity if self.streamed else np.array([0, 0, -0.5]))
            self.place[2] = max(0, self.place[2])
        self.landing &= self.place[2] > 0
        self.check()

    def check(self):
        assert self.motors or self.place[2] < 0.05, "its motors have stopped in the air"


class Flight:
    """Does what the policy node does. blue2 and red1 hover."""

    def __init__(self, deployment, kind=Supervisor, drone=Crazyflie):
        self.drone, self.ticks, self.silent = drone(), 0, set()
        self.supervisor = supervise(deployment, "blue1", self.drone, kind)
        self.others = {"blue2": (-1, 1, 0, HEIGHT), "red1": (1, -1, 0, HEIGHT)}
        self.match = MatchState() if deployment.roster.referee else None
        self.run(0.2)

    @property
    def clocks(self):
        return EPOCH + self.ticks * TICK, self.ticks * TICK

    def run(self, seconds):
        supervisor, drone = self.supervisor, self.drone
        for _ in range(round(seconds / TICK)):
            self.ticks += 1
            now, steady = self.clocks
            if supervisor.watch_clock(now, steady) or self.ticks % 5 == 0:
                supervisor.watchdog_heard = supervisor.watchdog_heard if "watchdog" in self.silent else steady
                if self.match and "referee" not in self.silent:
                    supervisor.follow(self.match, steady)
                for name, place in {"blue1": (*drone.place[:2], drone.yaw, drone.place[2]), **self.others}.items():
                    if name in supervisor.bodies.streams.keys() - self.silent:
                        supervisor.bodies.streams[name].receive(pose(now, *place), now)
                self.decision = supervisor.step(now, steady)
                if supervisor.armed:
                    supervisor.platform.send(self.decision.command)
            supervisor.platform.tick(steady)
            drone.tick()
        return self

    def take_off(self):
        assert self.supervisor.objection(*self.clocks) is None
        self.supervisor.arm(*self.clocks)
        return self.run(3)

    def assert_landed(self):
        assert (self.supervisor.armed, self.drone.motors, self.drone.streamed) == (False, False, False)
        assert self.drone.place[2] == 0


@pytest.fixture
def deploy(deploy, policy):
    write_toy_drone(policy, reach=2.5)
    return deploy


@pytest.fixture
def playing(deploy):
    flight = Flight(deploy()).take_off()
    flight.match = MatchState(number=1, phase="playing", events=[START])
    assert flight.run(0.3).supervisor.state == "driving"
    return flight


def test_it_climbs_straight_up_and_then_flies_the_way_that_it_faces(deploy):
    flight = Flight(deploy(ALONE))
    flight.drone.yaw = math.pi / 2
    assert not flight.drone.calls and not flight.drone.streamed
    flight.supervisor.arm(*flight.clocks)
    assert flight.run(0.9).drone.calls == ["arm"] and not flight.drone.streamed
    assert flight.run(0.8).supervisor.state == "taking off"
    assert flight.drone.place == pytest.approx([0, 0, 0.35], abs=0.05)
    assert flight.run(3).drone.velocity == pytest.approx([0, 0.2, 0], abs=0.011)
    assert flight.drone.place[2] == pytest.approx(HEIGHT, abs=0.01)
    assert flight.decision.readings["odometry"] == pytest.approx([0.2, 0], abs=0.011)


def test_a_drone_whose_frame_is_turned_is_sent_velocities_in_that_frame(deploy):
    roster = "referee: false\nblue: [{name: blue1, start: [1, 0, 2]}, blue2]\nred: [red1]"
    assert Flight(deploy(roster)).take_off().drone.velocity[:2] == pytest.approx([0.2, 0], abs=0.011)


def drift(flight, metres):
    """Up or down by that much in each control step, until it gives up."""
    while flight.supervisor.armed:
        flight.drone.place[2] += metres
        flight.run(0.1)


CAPTURE = (1.0, Event(kind="capture", robots=("red1", "blue1")))
REASONS = {
    "disarm": (lambda flight: flight.supervisor.disarm(), None),
    "end": (lambda flight: setattr(flight, "match", MatchState(number=1, phase="over")), None),
    "capture": (lambda flight: setattr(flight, "match", MatchState(phase="playing", events=[START, CAPTURE])), None),
    "pose": (lambda flight: flight.silent.add("blue1"), "pose is stale"),
    "referee": (lambda flight: flight.silent.add("referee"), "referee is stale"),
    "watchdog": (lambda flight: flight.silent.add("watchdog"), "watchdog is stale"),
    "fence": (lambda flight: flight.drone.place.put(1, 2.05), "outside the geofence"),
    "ceiling": (lambda flight: drift(flight, 0.13), "above the ceiling"),
    "sag": (lambda flight: drift(flight, -0.1), "it has lost height; is its battery flat?"),
    "hang": (lambda flight: setattr(flight, "ticks", flight.ticks + 40), "the node hung for 0.8 s"),
}


@pytest.mark.parametrize(("cause", "fault"), REASONS.values(), ids=REASONS)
def test_it_lands_and_stays_down_though_the_cause_goes_away(playing, cause, fault):
    cause(playing)
    assert (playing.run(0.7).supervisor.state, playing.supervisor.fault, playing.supervisor.controller.message) == (
        "landing",
        fault,
        None,
    )
    assert "landed" in playing.supervisor.objection(*playing.clocks)
    playing.silent.clear()
    playing.run(4).assert_landed()
    assert playing.supervisor.state == "disarmed"


def test_the_poses_of_others_are_read_apart_from_its_own_and_so_with_the_static_transforms(deploy):
    roster = "mocap: tf\nblue: [{name: blue1, mocap: a}]\nred: [{name: red1, mocap: b}]"
    supervisor = supervise(deploy(roster), "blue1")
    assert supervisor.tracked["red1"].shares(supervisor.pace) and supervisor.with_pace == []


def test_it_takes_off_again_for_the_next_match(playing):
    playing.match = MatchState(number=1, phase="over")
    assert playing.run(4).take_off().supervisor.state == "waiting for the referee"
    assert playing.drone.place[2] > 0.5 and not playing.drone.velocity[:2].any()


def test_a_velocity_that_arrives_after_the_hand_over_does_not_strand_it(playing):
    playing.supervisor.disarm()
    playing.run(0.2).drone.send(np.zeros(3))
    playing.run(3).assert_landed()


def test_without_the_drivers_services_it_sinks_by_velocities_and_without_a_pose(playing):
    playing.drone.deaf, playing.silent = True, {"blue1"}
    assert playing.run(4).drone.place[2] == 0
    playing.drone.deaf = False
    playing.run(2).assert_landed()


def test_it_gives_up_a_take_off_that_gets_nowhere(deploy):
    flight = Flight(deploy(ALONE))
    flight.drone.strength = 0
    flight.take_off().assert_landed()
    assert "frozen" in flight.supervisor.fault


def test_the_watchdog_lands_it_and_the_node_that_wakes_leaves_it_there(playing):
    drone = playing.drone
    rescue = platform_of(playing.supervisor.deployment, "blue1", drone).failsafe("watchdog", TICK)
    rescue.hear_pulse(True, playing.clocks[1])
    for _ in range(200):
        playing.ticks += 1
        rescue.tick(playing.clocks[1])
        drone.tick()
    calls = list(drone.calls)
    playing.run(1).assert_landed()
    assert drone.calls == calls


def test_it_does_not_arm_in_the_air_or_without_its_referee(deploy):
    flight = Flight(deploy())
    flight.silent = {"referee"}
    assert "no referee" in flight.run(1).supervisor.objection(*flight.clocks)
    flight.supervisor.bodies.streams["blue1"].receive(pose(flight.clocks[0] + 0.01, 0, 0, z=0.8), flight.clocks[0])
    flight.supervisor.bodies.update()
    assert "z = 0.80 m" in flight.supervisor.objection(*flight.clocks)


def test_the_referee_waits_for_height_and_a_landed_pursuer_captures_nobody(deploy):
    referee, ticks = Referee(deploy()), iter(range(20, 99))
    referee.start(EPOCH)

    def judge(blue1, red1=(1, 0, 0, HEIGHT)):
        now = EPOCH + next(ticks) / 10
        for name, place in {"blue1": blue1, "blue2": (-1, 1, 0, HEIGHT), "red1": red1}.items():
            referee.bodies.streams[name].receive(pose(now, *place), now)
        referee.judge(now)
        return referee.state.phase

    assert (judge((0, 0, 0, 0.3)), referee.concern) == ("countdown", "waiting for blue1 to fly at 0.6 m")
    assert judge((0, 0, 0, 0.58)) == judge((1, 0, 0, 0.02)) == "playing"
    assert judge((1, 0, 0, 0.58), red1=(1, 0, 0, 0.02)) == "over"


def heard(flight, *values, late=0.0, language=None):
    """The `messages` reading after blue2 says something."""
    (stream,), (now, _) = flight.supervisor.radio, flight.clocks
    stream.receive(words(now - late, language or flight.supervisor.radio.language, *values), now)
    assert flight.run(0.1).decision.fault is None
    return flight.decision.readings["messages"][0]


def test_a_message_is_read_while_it_is_fresh_and_its_sender_in_range(playing):
    x, y, *rest = heard(playing, 0.25)
    assert [x, y, *rest] == pytest.approx([-1 - playing.drone.place[0], 1, 1, 0, 0.25, 1], abs=0.03)
    assert playing.run(0.3).decision.readings["messages"][0, 4] == 0.25
    assert not playing.run(0.3).decision.readings["messages"].any()
    playing.others["blue2"] = (-1.9, 1.9, 0, HEIGHT)
    playing.run(0.1)
    assert not heard(playing, 0.25).any()


@pytest.mark.parametrize(
    ("values", "how"),
    [
        ([], {}),
        ([0.1, 0.2], {}),
        ([math.nan], {}),
        ([3e38], {}),
        ([0.1], {"late": 0.6}),
        ([0.1], {"late": -5}),
        ([0.1], {"language": "another policy"}),
    ],
)
def test_a_bad_message_is_as_good_as_none(playing, values, how):
    step = playing.decision.step
    assert not heard(playing, *values, **how).any()
    assert playing.decision.step == step + 1
    assert heard(playing, 0.5)[4] == 0.5


@pytest.mark.parametrize(
    ("roster", "error"),
    [
        ("guard: {timeout: 1.5}", "guard.timeout should be at most 1 s for drones"),
        ("guard: {ceiling: 0.65}", "guard.ceiling should be over 0.7 m"),
        ("profile: turtlebot3", "made for the robot 'crazyflie'"),
        ("opponent: wheels.onnx", "must fly alike"),
    ],
)
def test_what_could_not_fly_safely_is_refused(deploy, policy, roster, error):
    write_toy_policy(policy.with_name("wheels.onnx"), team="red")
    with pytest.raises(RondoError, match=error):
        deployment = deploy(TEAMS + roster)
        for robot in deployment.lineup.driven:
            deployment.hardware(robot.name)


def test_tracking_is_refused(deploy, policy):
    write_toy_policy(policy, game="tracking")
    with pytest.raises(RondoError, match="plays tracking, which runs only in simulation"):
        deploy()
