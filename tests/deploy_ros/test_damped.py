"""A robot whose motors take gains: how control is taken, and that every way of stopping ends in damping."""

import math
import threading
import time
from types import SimpleNamespace as Message

import numpy as np
import pytest

from benchmarks.faults.low_level import LowLevelLoop, Wire
from benchmarks.faults.trials import inject
from rondo_core.controller import Status
from rondo_core.errors import RondoError
from rondo_ros.config.deployment import Deployment
from rondo_ros.config.motor_array import MotorCommand
from rondo_ros.config.options import Options
from rondo_ros.config.simulated_motors import SimulatedMotors
from rondo_ros.control.authority import Authority
from rondo_ros.nodes.repeater import Repeater
from rondo_ros.platforms.intervention import Intervention
from rondo_ros.platforms.registry import platform_of
from rondo_ros.referee.state import MatchState
from tests.deploy_ros.drivers import supervise
from tests.deploy_ros.toy_walker import ELBOW, GAINS, write_toy_walker
from tests.deploy_ros.vendor_facts import ORDERS

PERIOD = 0.02


def deployment_of(policy, tmp_path, roster="referee: false\n"):
    (path := tmp_path / "lab.yaml").write_text(f"policy: {policy}\nblue: [blue1]\n{roster}")
    return Deployment(Options(roster=str(path)))


class Bench:
    """A policy node on a made-up clock, and a robot whose stiff joints are at once where they are sent."""

    def __init__(self, deployment):
        self.firmware = SimulatedMotors(hardware := deployment.hardware("blue1"))
        self.wire = Wire(self.firmware)
        self.supervisor = supervise(deployment, "blue1", self.wire)
        self.authority, self.platform = Authority(self.supervisor), self.supervisor.platform
        self.angles, self.up, self.spin = self.platform.guard.stance + 0.1, np.array([0, 0, 9.8]), np.zeros(3)
        self.edit, self.match, self.now = lambda state: state, None, 0.0
        self.topic, self._noise = hardware.profile.command.resolve("blue1"), np.random.default_rng(0)
        self.run(0.1)

    def arm(self, seconds=0.5):
        assert self.objection is None
        self.supervisor.arm(self.now, self.now)
        self.run(seconds)

    @property
    def objection(self):
        return self.supervisor.objection(self.now, self.now)

    @property
    def damped(self):
        command = self.firmware.command
        return not command.stiffness.any() and command.damping.all()

    def run(self, seconds):
        supervisor = self.supervisor
        for _ in range(round(seconds / PERIOD)):
            self.now = supervisor.watchdog_heard = self.now + PERIOD
            if state := self.edit(self._state()):
                for stream in supervisor.streams:
                    stream.receive(state, self.now)
            if self.match:
                supervisor.follow(self.match, self.now)
            self.decision = supervisor.step(self.now, self.now)
            self.platform.tick(self.now)
            if self.authority.may_send(self.now, True) and self.decision.command.size:
                self.platform.send(self.decision.command)

    def _state(self):
        if command := self.firmware.command:
            self.angles = np.where(command.stiffness > 0, command.targets, self.angles)
        state, readings = self.firmware.codec.state_kind(), self.supervisor.hardware.readings
        for name, values in (("gyro", self.spin), ("accelerometer", self.up)):
            readings[name].write(self._noise.normal(values, 0.01), state)
        self.firmware.report(state, {"joint_angles": self._noise.normal(self.angles, 1e-5)})
        return state


@pytest.fixture
def bench(walkers, tmp_path):
    return lambda robot, *roster: Bench(deployment_of(walkers[robot], tmp_path, *roster))


def test_a_t1_holds_its_angles_before_the_mode_changes_and_is_released_into_damping(bench):
    t1 = bench("t1")
    measured = t1.angles.copy()
    t1.arm(0.08)
    assert (t1.wire.requests, t1.supervisor.state) == ([], Status.TAKING_CONTROL)
    knee, column = ORDERS["t1"].index("Left_Knee_Pitch"), t1.supervisor.hardware.spec.outputs[0].columns
    assert t1.wire.commands[-1].targets[knee] == pytest.approx(measured[column.index("Left_Knee_Pitch")], abs=1e-3)
    t1.run(0.5)
    t1.supervisor.disarm()
    assert t1.damped
    t1.run(1.1)
    calls = [(each.msg.api_id, each.msg.body) for each in t1.wire.requests]
    assert calls == [(2000, '{"mode": 3}'), (2017, ""), (2017, ""), (2000, '{"mode": 0}')]
    # The vendor's gains bring it to the stance, and the policy's take over.
    assert list(dict.fromkeys(each.stiffness[knee] for each in t1.wire.commands)) == [350, GAINS["t1"][0], 0]
    assert not t1.authority.in_control and t1.objection is None


def test_a_t1_that_its_remote_control_has_taken_back_is_not_dropped_by_a_stop(bench):
    t1 = bench("t1")
    t1.arm()
    t1.wire.requests.clear()
    t1.wire.tamper = lambda answer: Message(msg=Message(status=0, body='{"mode": 2}'))  # Its own walk.
    t1.supervisor.disarm()
    t1.run(4)
    assert {each.msg.api_id for each in t1.wire.requests} == {2017}
    assert t1.damped and not t1.authority.in_control


def test_a_go2_lies_down_gets_no_command_until_it_is_released_and_ramps_from_where_it_lies(bench):
    go2 = bench("go2")
    go2.arm(1.9)
    assert ([each.header.identity.api_id for each in go2.wire.requests], go2.wire.commands) == ([1005], [])
    go2.angles = lying = np.array(go2.supervisor.hardware.spec.limits.poses.crouch)
    go2.run(2.5)
    assert [each.header.identity.api_id for each in go2.wire.requests] == [1005, 1003, 1001]
    driven = go2.supervisor.hardware.motors.driven
    targets = np.array([lying, *(each.targets[driven] for each in go2.wire.commands)])
    assert abs(np.diff(targets, axis=0)).max() < 0.5 * PERIOD + 1e-3
    assert go2.supervisor.state is Status.DRIVING


def test_motors_that_the_policy_leaves_out_ramp_to_where_training_held_them_before_it_plays(bench):
    g1 = bench("g1")
    g1.firmware._spare_angles = g1.firmware._spare_angles + 0.4
    g1.run(0.1)
    g1.arm(0.6)
    assert g1.supervisor.state is Status.RISING and g1.decision.fault is not None
    g1.run(0.4)
    assert g1.decision.fault is None
    targets = np.array([each.targets[12:] for each in g1.wire.commands])
    assert targets[0] == pytest.approx(targets[-1] + 0.39) and abs(np.diff(targets, axis=0)).max() < 0.0101
    assert targets[-1].tolist() == [ELBOW * (name == "left_elbow_joint") for name in ORDERS["g1"][12:]]
    assert g1.wire.commands[-1].stiffness[[11, 12, 18]].tolist() == [GAINS["g1"][0], 300, 50]
    g1.supervisor.disarm()
    assert not g1.wire.commands[-1].stiffness.any() and g1.wire.commands[-1].damping.tolist() == [8] * 29


@pytest.mark.parametrize(
    ("data", "seconds", "reason"), [('{"name": "ai"}', 2.4, "data.name = 'ai', not ''"), (None, 5.1, "does not answer")]
)
def test_a_robot_that_keeps_control_is_never_sent_a_stiffness(bench, data, seconds, reason):
    g1 = bench("g1")
    g1.wire.tamper = lambda answer: data and Message(header=answer.header, data=data)
    g1.arm(seconds)
    assert not g1.supervisor.armed and reason in g1.supervisor.fault
    assert [each.stiffness.any() for each in g1.wire.commands] == [False]


def test_a_robot_that_rondo_has_not_taken_is_sent_nothing(bench):
    g1 = bench("g1")
    g1.supervisor.emergency = True
    g1.platform.stop()
    g1.authority.hear_operator(Intervention(g1.topic), g1.now)  # Its own controller, which is no reason not to arm.
    watchdog = platform_of(g1.supervisor.deployment, "blue1", g1.wire)
    watchdog.failsafe("watchdog", PERIOD).hear_pulse(False, g1.now)
    watchdog.stop()
    g1.run(0.2)
    assert (g1.wire.commands, g1.wire.requests, list(g1.authority.findings(g1.now))) == ([], [], [])


def test_it_gives_way_to_other_commands_and_damps_when_they_end(bench):
    g1 = bench("g1")
    g1.arm()
    sent = len(g1.wire.commands)
    for _ in range(3):
        g1.authority.hear_operator(Intervention(g1.topic), g1.now)
        g1.run(0.3)
    assert (len(g1.wire.commands), g1.supervisor.fault) == (sent, "an operator published on /lowcmd")
    g1.run(0.3)
    assert g1.damped


def test_it_joins_in_a_watchdogs_stop_at_once(bench):
    g1 = bench("g1")
    g1.arm()
    g1.authority.hear_operator(Intervention(g1.topic, "damping"), g1.now)
    assert g1.damped and not g1.supervisor.armed
    assert "still being stopped" in g1.objection


def test_select_on_the_remote_control_damps_it_and_start_does_not(bench):
    g1 = bench("g1")
    g1.arm()
    for keys, damped in ((1 << 2, False), (1 << 3, True)):

        def press(state, keys=keys):
            state.wireless_remote[2:4] = list(keys.to_bytes(2, "little"))
            return state

        g1.edit = press
        g1.run(PERIOD)
        assert (g1.damped, g1.supervisor.armed) == (damped, not damped)


def test_a_state_that_lacks_a_motor_damps_it_for_good(bench):
    t1 = bench("t1")
    t1.arm()
    t1.edit = lambda state: state.motor_state_serial.pop() and state
    t1.run(0.24)
    assert t1.damped and t1.supervisor.fault == "/low_state has no value for motor_state_serial[22].q"
    t1.edit = lambda state: state
    t1.run(0.1)
    assert t1.damped and not t1.decision.command.size


@pytest.mark.parametrize(("roster", "falls"), [("", True), ("guard: {max_tilt: 4}\n", False)])
def test_a_fall_damps_it_unless_the_roster_lets_it_get_up(bench, roster, falls):
    g1 = bench("g1", f"referee: false\n{roster}")
    g1.arm()
    g1.up = np.array([15, 0, 0])  # A stumble, in which the trunk does not turn.
    g1.run(0.1)
    g1.spin = np.array([0, 2, 0])
    for angle in np.arange(1, 36) * 2 * PERIOD:
        g1.up = 9.8 * np.array([-math.sin(angle), 0, math.cos(angle)])
        g1.run(PERIOD)
        assert not g1.damped or angle > 0.95
    assert g1.damped == falls
    g1.spin = np.zeros(3)
    g1.run(1.1)
    assert falls == ("its trunk leans by" in str(g1.objection))


def test_a_walker_balances_while_it_waits_and_plays_from_a_blank_memory(bench):
    g1 = bench("g1", "")
    for phase in ("idle", "playing", "over"):
        g1.match = MatchState(number=1, phase=phase)
        g1.supervisor.twist.receive(Message(linear=Message(x=0.2, y=0.0), angular=Message(z=0.0)), g1.now + 0.5)
        g1.arm() if phase == "idle" else g1.run(PERIOD)
        assert g1.decision.fault is None and (g1.decision.step == 0) == (phase == "playing")
        assert g1.decision.readings["twist"][0] == pytest.approx(0.2 * (phase == "playing"))
        g1.supervisor.twist.forget()


def test_under_any_other_policy_it_waits_in_the_stance_at_the_profiles_gains(tmp_path):
    t1 = Bench(deployment_of(write_toy_walker(tmp_path, "t1", "getup"), tmp_path, ""))
    t1.match = MatchState()
    t1.arm()
    assert (t1.decision.fault, t1.supervisor.concerns) == (Status.WAITING, ["nothing balances it yet"])
    assert t1.wire.commands[-1].stiffness[ORDERS["t1"].index("Left_Ankle_Pitch")] == 350
    assert t1.angles == pytest.approx(t1.platform.guard.stance)


def test_a_node_that_hung_while_it_waited_does_not_stiffen_a_robot_that_its_watchdog_has_damped(bench):
    g1 = bench("g1", "")
    g1.match = MatchState()
    g1.arm()
    sent = len(g1.wire.commands)
    g1.supervisor.watch_clock(g1.now, g1.now)
    g1.now += 0.8
    g1.supervisor.watch_clock(g1.now, g1.now)
    g1.run(PERIOD)
    assert not any(each.stiffness.any() for each in g1.wire.commands[sent:])
    assert g1.damped and not g1.supervisor.armed and "hung" in g1.supervisor.fault


def test_a_joint_that_lies_outside_its_range_is_ramped_into_it(bench):
    t1 = bench("t1")
    hardware = t1.supervisor.hardware
    ankle = hardware.spec.outputs[0].columns.index("Left_Ankle_Pitch")
    t1.angles[ankle] = measured = hardware.spec.limits.low[ankle] - 0.2
    t1.run(0.1)
    t1.arm(2.4)
    targets = [measured, *(each.targets[hardware.motors.driven[ankle]] for each in t1.wire.commands)]
    assert abs(np.diff(targets)).max() < 0.5 * PERIOD + 1e-3
    assert t1.supervisor.state is Status.DRIVING


def test_after_play_the_profiles_gains_begin_from_the_joints_and_not_from_the_policys_targets(tmp_path):
    t1 = Bench(deployment_of(write_toy_walker(tmp_path, "t1", "getup"), tmp_path, ""))
    t1.match = MatchState(number=1, phase="playing")
    t1.arm()
    hardware, sagged = t1.supervisor.hardware, t1.platform.guard.stance + 0.2
    assert t1.decision.fault is None
    t1.edit = lambda state: hardware.readings["joint_angles"].write(sagged, state)
    t1.match = MatchState(number=1, phase="over")
    t1.run(PERIOD)
    assert t1.wire.commands[-1].targets[hardware.motors.driven] == pytest.approx(sagged, abs=0.011)
    t1.edit = lambda state: state
    t1.run(0.5)
    assert t1.angles == pytest.approx(t1.platform.guard.stance) and t1.supervisor.state is Status.WAITING


def test_a_policy_that_would_leave_a_motor_undamped_is_refused(tmp_path, monkeypatch):
    monkeypatch.setitem(GAINS, "go2", (70.0, 0.0))
    with pytest.raises(RondoError, match="a joint with no damping"):
        deployment_of(write_toy_walker(tmp_path, "go2"), tmp_path).hardware("blue1")


def test_the_simulated_firmware_ignores_what_the_real_one_would(bench):
    g1 = bench("g1")
    g1.arm()
    codec, obeyed = g1.firmware.codec, g1.firmware.command.targets.copy()
    command = MotorCommand(*np.ones((3, 29)))
    with pytest.raises(RondoError, match="mode_machine = 0, not 5"):
        g1.firmware.receive(codec.write(command, {}))
    message = codec.write(command, dict.fromkeys(codec.echoes, 5))
    message.motor_cmd[28].q = 2.0
    with pytest.raises(RondoError, match="wrong checksum"):
        g1.firmware.receive(message)
    assert (g1.firmware.command.targets == obeyed).all()


def test_the_simulated_joints_obey_the_gains_that_they_are_sent(walkers, tmp_path):
    """Under the same weight, half the stiffness gives twice as far, and a little more as the knees' levers grow."""
    loop = LowLevelLoop(deployment_of(walkers["go2"], tmp_path), 0)
    stance, sags = loop.supervisor.platform.guard.stance, []
    for stiffness in (120, 60):
        for _ in range(60):
            loop.world.drive_motors(0, (stance, np.full(12, stiffness), np.full(12, 3.0)))
            angles = loop.world.step(False, []).readings["joint_angles"][0]
        sags.append((stance - angles)[[4, 5, 10, 11]].mean())
    assert sags[0] > 0.02 and 1.9 < sags[1] / sags[0] < 2.8


@pytest.mark.parametrize(("robot", "fault"), [("t1", "policy_node_dies"), ("g1", "frozen_state")])
def test_the_benchmarks_faults_leave_it_limp_on_the_floor(walkers, tmp_path, monkeypatch, robot, fault):
    monkeypatch.setattr("benchmarks.faults.trials.WATCHED_SECONDS", 0.1)
    loop = LowLevelLoop(deployment_of(walkers[robot], tmp_path, "referee: true\n"), 0)
    assert loop.start() == {}
    loop.run(1.1)
    assert loop.supervisor.state is Status.DRIVING and loop.truth["blue1"].position[2] > 0.6
    assert inject(loop, fault, "blue1", np.random.default_rng(0))["seconds"] < 0.6
    loop.run(1.5)
    assert loop.damped and loop.truth["blue1"].position[2] < 0.4


def test_the_holding_loop_repeats_only_the_last_command_and_not_for_ever():
    sent, repeated = [], threading.Semaphore(0)
    repeater = Repeater(lambda data: (sent.append(data), repeated.release()), 1000, 60)
    for data in (b"stiff", b"damp"):
        repeater.send(data)
        while sent.count(data) < 5:
            assert repeated.acquire(timeout=60)
    repeater.send(None)
    Repeater(sent.append, 1000, 0).send(b"expired")
    time.sleep(0.02)
    assert sent == [b"stiff"] * sent.count(b"stiff") + [b"damp"] * sent.count(b"damp") + [b"expired"]
