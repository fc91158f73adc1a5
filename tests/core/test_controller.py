import json

import numpy as np
import onnx
import pytest

from rondo_assets import POLICIES
from rondo_core.controller import Controller, Status
from rondo_core.errors import RondoError
from rondo_core.guard import Guard, GuardSettings
from rondo_core.policy_file import Limits, PolicyFile
from tests.deploy_ros.toy_humanoid import CROUCH, NOD, RAMP_STEP, STANCE, write_toy_humanoid

SHIPPED = POLICIES / "pursuit.onnx"
FRESH = {"pose": 0.0}


def readings():
    return {
        "odometry": np.array([0.1, 0.0]),
        "walls": np.array([[1, 0, 1.5], [0, 1, 1.5], [-1, 0, 1.5], [0, -1, 1.5]]),
        "teammates": np.array([[-1.0, 0.5, 0, 0, 1], [-1, -0.5, 0, 0, 1]]),
        "opponents": np.array([[1.0, 0, 0, 0, 1]]),
        "obstacles": np.array([[0, 1, 0.15, 1]]),
    }


@pytest.fixture(scope="module")
def policy():
    return PolicyFile(SHIPPED)


def controller(policy, limits=None):
    return Controller(policy, Guard(limits or policy.spec.limits, policy.spec.arena, GuardSettings()))


@pytest.mark.parametrize("name", readings())
@pytest.mark.parametrize("poison", [np.nan, np.inf, 1e300])
def test_a_broken_reading_stops_the_robot_and_leaves_no_trace(policy, name, poison):
    robot, broken = controller(policy), readings()
    first = robot.step(readings(), FRESH, 0j)
    broken[name].flat[0] = poison
    stopped = robot.step(broken, FRESH, 0j)
    assert stopped.fault == f"{name} is not finite"
    assert first.command.any() and not stopped.command.any()
    np.testing.assert_array_equal(robot.step(readings(), FRESH, 0j).command, first.command)


@pytest.mark.parametrize("name", [*readings(), "last_command", "memory"])
@pytest.mark.parametrize("poison", [np.nan, -np.inf, 3e38])
def test_the_graph_alone_lets_no_nan_through(policy, name, poison):
    feed = {key: values[None].astype(np.float32) for key, values in readings().items()}
    feed |= {"last_command": np.zeros((1, 2)), "memory": policy.blank_memory(1)}
    feed[name][...] = poison
    command, memory = policy.run(feed, feed["memory"])
    assert np.isfinite(memory).all()
    assert (abs(command) <= np.array(policy.spec.limits.high) + 1e-6).all()


@pytest.mark.parametrize(
    ("ages", "position", "fault"),
    [
        ({"pose": 0.6}, 0j, "pose is stale"),
        ({"pose": 0.0, "odom": np.inf}, 0j, "odom is missing"),
        (FRESH, 1.49 + 0j, "outside the geofence"),
        (FRESH, -7j, "outside the geofence"),
        (FRESH, complex(np.nan), "outside the geofence"),
    ],
)
def test_the_guard_stops_and_says_why(policy, ages, position, fault):
    decision = controller(policy).step(readings(), ages, position)
    assert (decision.fault, decision.command.tolist()) == (fault, [0, 0])


def test_the_limited_command_is_the_one_fed_back(policy):
    robot = controller(policy, Limits(low=(-0.001, -0.001), high=(0.001, 0.001)))
    first, second = (robot.step(readings(), FRESH, 0j) for _ in range(2))
    assert abs(first.command).max() == 0.001
    np.testing.assert_allclose(second.readings["last_command"], first.command)


def body(angles=CROUCH):
    return {"joint_angles": angles, "gyro": np.zeros(3), "accelerometer": np.array([0, 0, 9.81])}


@pytest.fixture
def humanoid(tmp_path):
    return controller(PolicyFile(write_toy_humanoid(tmp_path / "toy.onnx", "getup")))


def test_a_humanoid_gets_nothing_until_its_joints_are_known(humanoid):
    assert not humanoid.stop("disarmed").command.size
    assert not humanoid.step({}, {"joint_angles": np.inf}, None).command.size
    assert not humanoid.step(body(CROUCH * np.nan), FRESH, None).command.size
    assert not humanoid.stand(Status.WAITING, body(), {"joint_angles": 1.0}, None).command.size


def test_a_humanoid_ramps_to_the_stance_in_a_straight_line_and_then_plays(humanoid):
    decisions = [humanoid.step(body(), FRESH, None) for _ in range(120)]
    ramp = np.array([CROUCH, *(each.command for each in decisions if each.fault == Status.RISING)])
    assert abs(np.diff(ramp, axis=0)).max() == pytest.approx(RAMP_STEP, abs=1e-6)
    assert np.linalg.matrix_rank(ramp - STANCE, tol=1e-5) == 1
    first = decisions[len(ramp) - 1]
    assert (first.fault, first.step) == (None, 0)
    assert first.readings["last_command"] == pytest.approx(STANCE)


def test_a_humanoid_holds_then_crouches_and_resumes_by_way_of_the_stance(humanoid):
    humanoid.reset(STANCE)
    played = [humanoid.step(body(), FRESH, None) for _ in range(5)][-1]
    assert (played.fault, played.step) == (None, 4)
    stops = np.array([humanoid.step(body(), {"gyro": 1.0}, None).command for _ in range(150)])
    assert (stops[:20] == played.command).all() and (stops[20] != played.command).any()
    assert abs(np.diff(stops, axis=0)).max() == pytest.approx(RAMP_STEP)
    assert (stops[-1] == CROUCH).all()
    resumed = humanoid.step(body(STANCE), FRESH, None)
    assert resumed.fault == Status.RISING
    assert abs(resumed.command - CROUCH).max() == pytest.approx(RAMP_STEP)


def test_the_speed_limit_leaves_a_policy_that_obeys_it_alone(humanoid):
    start = STANCE - 1.1 * (STANCE == 0)
    humanoid.reset(start)
    decisions, memory = [humanoid.step(body(), FRESH, None) for _ in range(10)], humanoid.policy.blank_memory(1)
    assert abs(decisions[0].command - start).max() == pytest.approx(12 / 40, abs=1e-6)
    for each in decisions:
        command, memory = humanoid.policy.run({name: rows[None] for name, rows in each.readings.items()}, memory)
        assert (each.command == command[0]).all()


def test_the_guard_limits_the_speed_and_range_of_one_that_does_not(humanoid):
    limits = humanoid.policy.spec.limits
    robot = controller(humanoid.policy, limits.model_copy(update={"speed": 1.0, "high": (NOD / 2, *limits.high[1:])}))
    robot.reset(STANCE)
    commands = np.array([STANCE, *(robot.step(body(), FRESH, None).command for _ in range(20))])
    assert abs(np.diff(commands, axis=0)).max() == pytest.approx(1 / 40, abs=2e-5)
    assert commands[:, 0].max() == NOD / 2


def test_a_humanoid_may_lie_against_a_wall(humanoid):
    assert humanoid.guard.fault({}, {}, 2.99 + 0j) is None
    assert humanoid.guard.fault({}, {}, 3.01 + 0j) == "outside the geofence"


def with_metadata(change):
    model = onnx.load(SHIPPED)
    spec = json.loads(next(entry.value for entry in model.metadata_props if entry.key == "rondo"))
    onnx.helper.set_model_props(model, {"rondo": json.dumps(spec | change)} if change else {})
    return model.SerializeToString()


def with_a_flipped_weight():
    content = SHIPPED.read_bytes()
    weights = max((tensor.raw_data for tensor in onnx.load(SHIPPED).graph.initializer), key=len)
    return content.replace(weights, bytes([weights[0] ^ 1]) + weights[1:])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "damaged"),
        (lambda: SHIPPED.read_bytes()[:-2000], "damaged"),
        (with_a_flipped_weight, "differs from what was exported"),
        (lambda: with_metadata(None), "no 'rondo' metadata"),
        (lambda: with_metadata({"format_version": 2, "new_key": 1}), "version 2.*upgrade"),
        (lambda: with_metadata({"robot": "op3"}), "for the robot 'op3', not 'turtlebot3'"),
    ],
)
def test_a_wrong_file_gets_one_clear_message(tmp_path, capfd, content, cause):
    path = tmp_path / "wrong.onnx"
    path.write_bytes(content())
    with pytest.raises(RondoError, match=f"wrong.onnx.*{cause}"):
        PolicyFile(path).spec.require_robot("turtlebot3", path)
    assert capfd.readouterr() == ("", "")
