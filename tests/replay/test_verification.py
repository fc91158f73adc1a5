import argparse
import dataclasses
import json

import numpy as np
import onnx
import onnx.parser
import pytest

from rondo_core.arena import Arena
from rondo_core.controller import Controller
from rondo_core.errors import RondoError
from rondo_core.games.pursuit import PursuitRules
from rondo_core.guard import Guard, GuardSettings
from rondo_core.log.format import Entrant
from rondo_core.log.writer import LogWriter
from rondo_core.policy_file import METADATA_KEY, Limits, PolicyFile, PolicySpec, Provenance
from rondo_core.readings import COMMAND, OWN_MOTION, Signal
from rondo_core.surroundings import Senses
from rondo_core.wheels import WheelLimit

AMPLE = WheelLimit(wheel_separation=0.16, wheel_speed=99, max_speed=99, max_turn_rate=99)


def integrator(path, gain, wheels=AMPLE):
    """A policy whose command is the sum of all its odometry so far, so that any slip of memory shows."""
    model = onnx.parser.parse_model(f"""
        <ir_version: 9, opset_import: ["" : 18]>
        policy (float[N, 2] odometry, float[N, 2] memory) => (float[N, 2] command, float[N, 2] next_memory)
        <float gain = {{{gain}}}>
        {{ next_memory = Add(memory, odometry)  command = Mul(next_memory, gain) }}
    """)
    spec = PolicySpec(
        robot="turtlebot3",
        radius=0.1,
        control_rate=10,
        inputs=(OWN_MOTION[0], Signal(name="memory", shape=(2,))),
        outputs=(COMMAND, Signal(name="next_memory", shape=(2,))),
        limits=Limits(low=(-0.2, -9), high=(0.2, 9), wheels=wheels),
        senses=Senses(),
        game=PursuitRules(),
        arena=Arena(),
        provenance=Provenance(recipe={}, seed=0, commit="", minutes=0, samples=0, hardware=""),
    )
    onnx.helper.set_model_props(model, {METADATA_KEY: spec.model_dump_json()})
    onnx.save(model, path)
    return PolicyFile(path)


@pytest.fixture
def policy(tmp_path):
    return integrator(tmp_path / "policy.onnx", 1.0)


@pytest.fixture
def record(chase, policy):
    """Log 30 steps of each policy's controller, with a guard stop at step 10 and a reset at step 20."""

    def write(edit=lambda tick, decision: decision, policies=(policy,)):
        robots = [
            Entrant(name=f"robot{team}", team=team, radius=0.1, policy_sha256=each.sha256)
            for team, each in enumerate(policies)
        ]
        with LogWriter(path := chase.folder / "match.mcap", chase.info(robots=robots)) as log:
            for robot, each in zip(robots, policies, strict=True):
                controller = Controller(each, Guard(each.spec.limits, Arena(), GuardSettings()))
                for tick, odometry in enumerate(np.random.default_rng(0).uniform(0, 0.1, (30, 2))):
                    if tick == 20:
                        controller.reset()
                    readings = {"odometry": odometry * (np.nan if tick == 10 else 1)}
                    log.pose(robot.name, tick * 10**8, 0.0, 0.0, 0.0)
                    if decision := edit(tick, controller.step(readings, {}, 0j)):
                        log.decision(robot.name, tick * 10**8, decision)
        return path

    return write


@pytest.fixture
def verify(replay):
    def run(log, policy):
        code, output, words = replay(log, "--verify", policy.path, "--json")
        result = json.loads(output)["verification"]
        assert code == (0 if result["passed"] else 1)
        return argparse.Namespace(**result, words=words)

    return run


def test_a_faithful_log_passes(record, policy, verify):
    result = verify(record(), policy)
    assert (result.passed, result.hash_matches, result.max_difference) == (True, True, 0)
    assert (result.steps_checked, result.steps_stopped, result.steps_skipped) == (29, 1, 0)


@pytest.mark.parametrize(("error", "passes"), [(5e-6, True), (2e-5, False), (np.nan, False)])
def test_one_command_that_is_off(record, policy, verify, error, passes):
    def edit(tick, decision):
        return dataclasses.replace(decision, command=decision.command + error) if tick == 23 else decision

    result = verify(record(edit), policy)
    assert result.passed == passes
    assert result.max_difference == (None if np.isnan(error) else pytest.approx(error, rel=0.02))
    assert result.first_mismatch == (None if passes else {"robot": "robot0", "time": 2.3, "step": 3})


def test_one_command_beyond_the_wheels_limit_is_the_only_mismatch(record, verify, tmp_path):
    def edit(tick, decision):
        return dataclasses.replace(decision, command=decision.command * 1.04) if tick == 27 else decision

    burger = integrator(tmp_path / "burger.onnx", 1.0, wheels=None)
    assert verify(record(policies=(burger,)), burger).passed
    result = verify(record(edit, (burger,)), burger)
    assert (result.steps_mismatched, result.first_mismatch["time"]) == (1, 2.7)


def test_steps_after_a_gap_are_skipped_until_memory_is_blank_again(record, policy, verify):
    result = verify(record(lambda tick, decision: None if tick in (0, 14) else decision), policy)
    assert (result.passed, result.steps_checked, result.steps_skipped) == (True, 3 + 10, 9 + 5)


def test_nothing_checked_is_not_a_pass(record, policy, verify):
    for edit in (lambda _, each: each.step and each, lambda _, each: dataclasses.replace(each, readings={})):
        result = verify(record(edit), policy)
        assert (result.passed, result.steps_checked) == (False, 0)
        assert "no step could be checked" in result.words


def test_another_policy_fails_and_its_hash_is_named(record, verify, tmp_path):
    result = verify(record(), integrator(tmp_path / "other.onnx", 1.01))
    assert (result.passed, result.hash_matches) == (False, False)
    assert "differs from the logged one" in result.words


def test_only_the_robots_that_the_file_drove_are_checked(record, policy, verify, tmp_path):
    rival = integrator(tmp_path / "rival.onnx", -1.0)
    result = verify(record(policies=(policy, rival)), rival)
    assert (result.passed, result.robots) == (True, ["robot1"])


def test_each_team_is_checked_against_its_own_policy_from_its_own_log(kickabout, policy, replay, tmp_path):
    policies = {"red1": integrator(tmp_path / "rival.onnx", -1.0), "blue1": policy}
    for name, each in policies.items():
        own = {"policy_sha256": each.sha256, "player": each.path.name}
        robots = [robot.model_copy(update=own if robot.name == name else {}) for robot in kickabout.info().robots]
        info = kickabout.info(source="ros", robots=robots, recipe={"description": name})
        controller = Controller(each, Guard(each.spec.limits, Arena(), GuardSettings()))
        with LogWriter(tmp_path / f"{name}.mcap", info) as log:
            for tick in range(10):
                log.pose(name, tick * 10**8, 0.0, 0.0, 0.0)
                readings = {"odometry": np.full(2, 0.01), "shirt": np.zeros(1)}
                log.decision(name, tick * 10**8, controller.step(readings, {}, 0j))
    for name, each in policies.items():
        code, output, _ = replay(tmp_path / "red1.mcap", tmp_path / "blue1.mcap", "--verify", each.path, "--json")
        result = json.loads(output)
        assert (code, result["verification"]["robots"], result["verification"]["steps_checked"]) == (0, [name], 10)
        assert [robot["player"] for robot in result["robots"]] == ["policy.onnx", None, "rival.onnx"]
        assert result["recipe"] == {"description": "blue1"}


@pytest.mark.parametrize("readings", [{"gyro": np.zeros(2)}, {"odometry": np.zeros(3)}])
def test_readings_that_the_policy_cannot_take(record, policy, verify, readings):
    with pytest.raises(RondoError, match="reads 'odometry'"):
        verify(record(lambda _, decision: dataclasses.replace(decision, readings=readings)), policy)
