"""A robot under RoboCup's GameController, on a made-up clock."""

import math
import socket

import numpy as np
import pytest

from rondo_core.errors import RondoError
from rondo_ros.control.competitor import Competitor
from rondo_ros.referee.state import MatchState
from tests.deploy_ros.drivers import supervise
from tests.deploy_ros.game_controller import Sender, packet
from tests.deploy_ros.messages import point
from tests.deploy_ros.test_supervisor import EPOCH, step
from tests.deploy_ros.toy_policy import CAMERA, write_toy_policy

TEAMS = "blue: [blue1, {name: blue2, number: 5}]\nred: [red1]\n"


class Robot:
    def __init__(self, deployment, sender):
        self.supervisor, self.sender, self.steady = supervise(deployment, "blue2"), sender, 0.0
        self.announced = []
        self.competitor = Competitor(self.supervisor, self.announced.append)
        self.supervisor.arm(EPOCH, 0)

    def hears(self, *packets, seconds=0.1):
        """Whether it drives after that."""
        for data in packets:
            self.sender.send(data)
        for _ in range(round(10 * seconds)):
            self.steady += 0.1
            now = EPOCH + self.steady
            self.supervisor.bodies.streams["ball"].receive(point(now, 0.5, 0.6), now)
            self.competitor.follow(now, self.steady)
            self.decision = step(self.supervisor, self.steady, blue2=(0.5, 0.2, math.pi / 2))
        assert self.supervisor.armed
        return bool(self.decision.command.any())


@pytest.fixture
def sender():
    sender = Sender()
    yield sender
    sender.socket.close()


@pytest.fixture
def robot(deploy_soccer, sender):
    robot = Robot(deploy_soccer(TEAMS + sender.roster()), sender)
    yield robot
    robot.competitor.close()


@pytest.mark.parametrize(
    ("order", "reason"),
    [
        *((packet(state), f"says {state}") for state in ("initial", "ready", "set", "finished")),
        (packet(stopped=1), "has stopped play"),
        (packet(penalised=[(7, 5)]), "has penalised it"),
        (packet(teams=(12, 7), penalised=[(7, 5)]), "has penalised it"),
        (packet(set_play=4, kicking=12), "has given the other team a set play"),
        (packet(kicking=12, secondary=9), "has given the other team the kick-off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_it_stands_when_it_is_told_to_and_plays_on_afterwards(robot, order, reason):
    assert not robot.hears() and robot.hears(packet())
    assert not robot.hears(order)
    assert robot.supervisor.concerns == [f"the GameController {reason}"] and not robot.supervisor.fault
    assert robot.hears(packet()) and robot.decision.step == 0


def test_the_penalties_of_others_and_its_own_set_play_do_not_hold_it(robot):
    assert robot.hears(packet(penalised=[(7, 2), (7, 4), (7, 6), (12, 5)], set_play=6, kicking=7, secondary=9))


def test_a_second_game_controller_cannot_set_a_penalised_robot_going(robot, sender):
    with socket.socket(type=socket.SOCK_DGRAM) as other:
        sender.send(packet(penalised=[(7, 5)]))
        other.sendto(packet(), ("127.0.0.1", sender.port))
        assert not robot.hears() and "disagree" in robot.supervisor.concerns[0]
    assert robot.hears(packet())


def test_a_teams_referee_holds_it_only_once_that_has_begun_a_match(robot):
    robot.supervisor.follow(MatchState(), robot.steady)
    assert robot.hears(packet())
    robot.supervisor.follow(MatchState(number=1, phase="countdown"), robot.steady)
    assert not robot.hears(packet())


@pytest.mark.parametrize(
    ("foreign", "complaint"),
    [
        (packet()[:-1], "has 197 bytes in place of 198"),
        (packet()[:4], "has 4 bytes"),
        (packet() + bytes(900), "bytes in place of 198"),
        (b"", "is not the GameController's"),
        (packet(header=b"RGTD"), "is not the GameController's"),
        (packet(version=12), "has version 12, and Rondo reads 19"),
        (packet(teams=(3, 4)), "is for the teams 3 and 4, and this is 7"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_cut_or_foreign_packet_neither_starts_it_nor_keeps_it_going(robot, sender, foreign, complaint):
    assert not robot.hears(foreign) and not sender.answers()
    assert complaint in robot.supervisor.concerns[0]
    assert not robot.hears(packet("set"), foreign) and robot.hears(packet(), foreign)
    assert [robot.hears(foreign, seconds=0.6) for _ in range(4)] == [True, True, True, False]


def test_random_damage_never_raises(robot):
    rng = np.random.default_rng(0)
    for _ in range(100):
        damaged = np.frombuffer(packet(), np.uint8).copy()
        damaged[rng.integers(len(damaged), size=12)] = rng.integers(256, size=12)
        if robot.hears(packet("set"), damaged.tobytes()):
            assert damaged[10] == 3 and damaged[8] == 0


def test_only_the_named_host_is_heeded(deploy_soccer, sender):
    robot = Robot(deploy_soccer(TEAMS + sender.roster("blue: 7, host: 127.0.0.2")), sender)
    assert not robot.hears(packet()) and "is not from game_controller.host" in robot.supervisor.concerns[0]
    robot.competitor.close()


@pytest.mark.parametrize(("teams", "end"), [((7, 12), 1), ((12, 7), -1)])
def test_it_attacks_the_end_that_it_is_given_and_answers_in_that_frame(robot, sender, teams, end):
    for _ in range(10):
        robot.hears(packet(teams=teams), seconds=0.5)
    assert robot.decision.readings["goals"][0, :2] == pytest.approx([-0.2, 0.5 - 1.2 * end], abs=1e-5)
    *_, last = answers = sender.answers()
    assert 3 <= len(answers) <= 10, "0.5 to 2 Hz"
    assert (last.header, last.version, last.player, last.team, last.fallen) == (b"RGrt", 4, 5, 7, 0)
    assert [*last.pose, *last.ball] == pytest.approx([500 * end, 200 * end, end * math.pi / 2, 400, 0], abs=1e-2)
    assert 0 <= last.ball_age < 0.2


def test_a_change_of_ends_is_announced_and_begins_a_new_log(robot):
    matches = []
    for teams in ((7, 12), (7, 12), (12, 7), (12, 7)):
        robot.hears(packet(teams=teams))
        ((_, start),) = robot.supervisor.match.events
        matches.append((robot.supervisor.match.number, start.changed_ends))
    assert matches == [(1, False), (1, False), (2, True), (2, True)] and robot.announced == [False, True]


@pytest.mark.parametrize("numbers", [None, "red: 12"])
def test_it_opens_no_socket_unless_its_side_has_a_number(deploy_soccer, sender, numbers, monkeypatch):
    deployment = deploy_soccer(TEAMS + "referee: false\n" + (sender.roster(numbers) if numbers else ""))
    monkeypatch.delattr(socket, "socket")
    assert Robot(deployment, sender).hears()


def test_a_port_that_is_taken_is_named(deploy_soccer, sender):
    with socket.socket(type=socket.SOCK_DGRAM) as other:
        other.bind(("127.0.0.1", sender.port))
        with pytest.raises(RondoError, match=f"cannot listen on 127.0.0.1, port {sender.port}"):
            Robot(deploy_soccer(TEAMS + sender.roster()), sender)


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        (TEAMS + "game_controller: {}", "give the number of your team"),
        ("blue: [a]\ngame_controller: {red: 3}", "red, which has no robots"),
        (TEAMS + "game_controller: {blue: 3, red: 3}", "two teams cannot have the same"),
        ("blue: [a, {name: b, number: 1}]\ngame_controller: {blue: 3}", "needs a number of its own"),
    ],
)
def test_a_wrong_roster_is_refused(deploy_soccer, roster, message):
    with pytest.raises(RondoError, match=message):
        deploy_soccer(roster)


def test_it_is_for_soccer_and_for_policies_that_can_change_ends(deploy, policy):
    with pytest.raises(RondoError, match="game_controller, which is for soccer"):
        deploy(TEAMS + "game_controller: {blue: 3}")
    write_toy_policy(policy, game="soccer", camera=CAMERA)
    with pytest.raises(RondoError, match="plays towards one end alone"):
        supervise(deploy(TEAMS + "game_controller: {blue: 3}"), "blue1")
