"""Who may command a robot that is shared with operators and other nodes, on made-up clocks."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from rondo_core.profile import Override, read_profile
from rondo_ros.config.deployment import PROFILES
from rondo_ros.control.authority import Authority
from rondo_ros.control.watch import Answer, Pulse, Watch
from rondo_ros.platforms.intervention import Intervention, Receipts
from rondo_ros.platforms.legged import Crouch
from tests.deploy_ros.conftest import TEAMS
from tests.deploy_ros.drivers import supervise
from tests.deploy_ros.test_drone import ALONE, EPOCH, Flight
from tests.deploy_ros.toy_drone import write_toy_drone
from tests.deploy_ros.toy_humanoid import CROUCH, STANCE, write_toy_humanoid

DRIVING, IDLE = Pulse(node="one", armed=True, in_control=True), Pulse(node="two")
TELEOP = Intervention("/blue1/cmd_vel")


@pytest.mark.parametrize("pulses", [(DRIVING, IDLE), (IDLE, DRIVING)])
def test_the_watchdog_follows_the_node_that_drives_whichever_came_first(pulses):
    for survivor, must_stop in ((IDLE, True), (DRIVING, False)):
        watch = Watch(0.5)
        for pulse in pulses:
            watch.hear(pulse, 0.0)
        assert watch.hear(survivor, 0.6) == (survivor is DRIVING), "only its word counts for a drone"
        assert watch.must_stop(0.6) == must_stop


def test_the_watchdog_stops_the_robot_until_someone_else_has_it():
    watch = Watch(0.5)
    assert not watch.must_stop(9.0)
    watch.hear(DRIVING, 10.0)
    watch.stand_down(10.3)
    assert (watch.must_stop(10.5), watch.must_stop(10.6), watch.must_stop(99.0)) == (False, True, True)
    watch.hear(Pulse(node="restarted", in_control=True), 99.0)
    assert not watch.must_stop(99.1)


def test_a_watchdog_is_relieved_only_by_a_fresh_word_that_names_another():
    watch = Watch(0.5)
    watch.hear(DRIVING.model_copy(update={"watchdogs": (watch.name,)}), 1.0)
    watch.hear(IDLE.model_copy(update={"watchdogs": ("other",)}), 1.0)
    assert not watch.relieved(0.5)
    watch.hear(DRIVING.model_copy(update={"watchdogs": (watch.name, "other")}), 2.0)
    assert (watch.relieved(1.9), watch.relieved(2.0)) == (True, False)


def test_two_watchdogs_crouch_a_humanoid_as_one(deploy, policy):
    write_toy_humanoid(policy, "walk")
    guard = deploy("blue: [blue1]").guard("blue1")
    sent, senders = [STANCE], []

    def send(name, targets):
        sent.append(targets)
        senders.append(name)
        for listener in failsafes:
            listener.hear_command(targets, name)

    failsafes = [Crouch(guard, 1 / 40, name, partial(send, name)) for name in "ba"]
    for failsafe in failsafes:
        failsafe.hear_command(STANCE)
    for failsafe in failsafes * 400:
        failsafe.tick(0.0)
    assert senders.count("b") <= 1 and (sent[-1] == CROUCH).all()
    assert abs(np.diff(sent, axis=0)).max() == pytest.approx(0.5 / 40)


def test_a_receipt_accounts_for_one_command_that_follows_it_on_its_channel():
    receipts = Receipts()
    for sent in (10.0, 10.001, 20.0):
        receipts.add("a", sent)
    assert [receipts.claim("a", sent) for sent in (9.99, 10.002, 10.003, 10.004)] == [False, True, True, False]
    assert not receipts.claim("b", 20.001) and not receipts.claim("a", 21.0)


@pytest.fixture
def wheels(deploy):
    supervisor = supervise(deploy(TEAMS + "referee: false"), "blue1")
    return supervisor, Authority(supervisor)


def sends(authority, first, steps):
    return [authority.may_send((first + step) / 10, connected=True) for step in range(steps)]


def test_only_an_answer_to_this_node_counts_as_its_watchdogs(wheels):
    supervisor, authority = wheels
    authority.hear_answer(Answer(watchdog="a", nodes=(authority.name, "two")), 1.0)
    authority.hear_answer(Answer(watchdog="b", nodes=("two",)), 1.2)
    assert (supervisor.watchdog_heard, authority.pulse(1.2).watchdogs, authority.pulse(2.0).watchdogs) == (
        1.0,
        ("a",),
        (),
    )


def test_a_node_that_starts_listens_and_then_stops_a_robot_that_nobody_drives(wheels):
    sent = sends(wheels[1], 0, 30)
    assert not any(sent[:4]) and all(sent[5:14]) and not any(sent[16:])


def test_an_idle_node_leaves_a_robot_to_the_node_that_drives_it(wheels):
    supervisor, authority = wheels
    supervisor.emergency = True
    for step in range(30):
        authority.hear_pulse(DRIVING, step / 10)
        assert not authority.may_send(step / 10, connected=True) and not authority.may_stop(step / 10)
    assert "another policy node is armed" in next(authority.findings(3.0))
    assert all(sends(authority, 36, 30)), "its latch holds the robot once the other has gone"


def test_an_operator_disarms_the_policy_and_keeps_it_from_arming_while_they_drive(wheels):
    supervisor, authority = wheels
    supervisor.arm(EPOCH, 0)
    authority.hear_pulse(authority.pulse(0.0), 0.0)
    assert supervisor.armed and all(sends(authority, 0, 5))
    authority.hear_operator(TELEOP, 0.5)
    assert (supervisor.armed, supervisor.fault) == (False, "an operator published on /blue1/cmd_vel")
    assert not any(sends(authority, 5, 9)) and not authority.in_control
    assert "/blue1/cmd_vel" in next(authority.findings(1.4)) and not list(authority.findings(1.6))
    supervisor.emergency = True
    authority.hear_operator(TELEOP, 2.0)
    assert all(sends(authority, 20, 30)), "an emergency stop wins over everyone"


@pytest.fixture
def flying(deploy, policy):
    write_toy_drone(policy, reach=2.5)
    flight = Flight(deploy(ALONE)).take_off()
    assert flight.supervisor.state == "driving"
    return flight, Authority(flight.supervisor)


def test_no_velocity_follows_an_operators_landing(flying):
    flight, authority = flying
    flight.drone.call("land")
    authority.hear_operator(Intervention("/all/land", "land"), flight.clocks[1])
    flight.drone.send = lambda velocity: pytest.fail("it would cancel the landing")
    flight.run(3).assert_landed()
    assert flight.supervisor.fault == "an operator called /all/land"


@pytest.mark.parametrize("lands_it", [False, True])
def test_a_drone_is_left_to_an_operator_who_flies_it_and_never_dropped(flying, lands_it):
    flight, authority = flying
    calls = list(flight.drone.calls)
    for _ in range(30):
        flight.drone.send(np.array([0, 0.1, 0]))
        authority.hear_operator(Intervention("/blue1/cmd_hover"), flight.clocks[1])
        assert flight.run(0.1).drone.velocity.tolist() == [0, 0.1, 0]
    assert flight.drone.calls == calls and authority.in_control
    if lands_it:
        for service in ("land", "release"):
            flight.drone.call(service)
            authority.hear_operator(Intervention(service, service), flight.clocks[1])
    flight.run(3).assert_landed()
    assert (flight.drone.calls == [*calls, "land", "release"]) == lands_it


def test_a_profile_that_names_no_operators_services_gets_crazyswarms():
    stops = read_profile(PROFILES / "crazyflie-standard.yaml").flight.stops
    assert {service.resolve("cf1") for _, service in stops} == {
        f"/{name}/{service}" for name in ("cf1", "all") for service in ("land", "emergency", "notify_setpoints_stop")
    }


@pytest.mark.parametrize(
    ("modules", "harmless"), [("none", True), (["none"] * 3, True), ("walking", False), (["none", "head"], False)]
)
def test_a_message_that_leaves_the_joints_to_rondo_is_no_takeover(modules, harmless):
    override = Override(topic="modules", type="a/msg/B", unless={"module_name": "none"})
    assert override.harmless(SimpleNamespace(module_name=modules)) == harmless
