import numpy as np
import onnx
import pytest
import torch

from rondo_core.errors import RondoError
from rondo_core.policy_file import PolicyFile, Provenance
from rondo_core.rules import BLUE
from rondo_policies.config.settings import Training
from rondo_policies.networks.memory import MaskedGRU
from rondo_policies.policy import export
from rondo_policies.policy.policy import Policy
from rondo_policies.policy.trained import Trained
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment, by_robot
from rondo_sim.env.scenario import Scenario

PROVENANCE = Provenance(recipe={}, seed=0, commit="none", minutes=0, samples=0, hardware="test")


def sensed(**values):
    env = Environment(Scenario.model_validate(values), 2, 0, Compute())
    return by_robot(env.readings(BLUE))


@pytest.fixture(scope="module")
def policy():
    torch.manual_seed(0)
    return Policy(Scenario(), Training(), BLUE).requires_grad_(False)


@pytest.fixture(scope="module")
def exported(policy, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "my policy.onnx"
    export.export(policy, PROVENANCE, path)
    return path


def test_memory_is_a_gru_that_can_forget_mid_sequence():
    torch.manual_seed(0)
    memory, gru, inputs = MaskedGRU(5, 4, 3), torch.nn.GRU(5, 4), torch.randn(9, 2, 5)
    gru.load_state_dict(
        {
            "weight_ih_l0": memory.from_input.weight,
            "bias_ih_l0": memory.from_input.bias,
            "weight_hh_l0": memory.from_state.weight,
            "bias_hh_l0": torch.zeros(12),
        }
    )
    keep = torch.ones(9, 2, 1)
    keep[6, 1] = 0
    _, state = memory(inputs, torch.zeros(2, 4), keep)
    torch.testing.assert_close(state, torch.cat([gru(inputs[:, 0])[1], gru(inputs[6:, 1])[1]]))


def test_neither_the_order_of_neighbours_nor_absent_ones_matter(policy):
    readings = sensed(teams=[5, 3])
    memory = torch.zeros(10, policy.memory_size)
    shuffled = dict(readings)
    for name in ("teammates", "opponents", "obstacles"):
        absent = torch.full_like(readings[name], torch.nan)
        absent[..., -1] = 0
        shuffled[name] = torch.cat([absent, readings[name].flip(1)], 1)
    torch.testing.assert_close(policy(shuffled, memory), policy(readings, memory))
    alone = readings | {"teammates": readings["teammates"][:, :0]}
    assert not torch.allclose(policy(alone, memory)[1], policy(readings, memory)[1])


@pytest.mark.parametrize(
    "values", [{"teams": [1, 1], "arena": {"obstacles": 0}}, {"teams": [14, 5], "senses": {"neighbours": 13}}]
)
def test_the_file_takes_sets_of_any_size(policy, exported, values):
    readings, file = sensed(**values), PolicyFile(exported)
    memory = file.blank_memory(len(readings["walls"]))
    for ours, theirs in zip(policy(readings, torch.from_numpy(memory)), file.run(readings, memory), strict=True):
        np.testing.assert_allclose(theirs, ours, atol=1e-4)


def test_the_file_stands_alone_and_describes_its_graph(exported):
    assert list(exported.parent.iterdir()) == [exported]
    onnx.checker.check_model(exported)
    graph, spec = onnx.load(exported).graph, PolicyFile(exported).spec
    for signals, values in ((spec.inputs, graph.input), (spec.outputs, graph.output)):
        shapes = [(v.name, tuple(d.dim_value or None for d in v.type.tensor_type.shape.dim[1:])) for v in values]
        assert shapes == [(signal.name, signal.shape) for signal in signals]
    assert b"rondo_policies/" not in exported.read_bytes()


def test_the_file_gives_its_weights_back(policy, exported):
    torch.testing.assert_close(Trained.load(exported).policy.state_dict(), policy.state_dict(), atol=0, rtol=0)


@pytest.mark.slow
def test_one_file_holds_every_role_and_the_shirt_picks_one(tmp_path):
    values = {"game": {"name": "soccer"}, "teams": [3, 3]}
    policy = Policy(Scenario.model_validate(values), Training(roles=("keeper", "field")), BLUE).requires_grad_(False)
    export.export(policy, PROVENANCE, tmp_path / "roles.onnx")
    file, readings = PolicyFile(tmp_path / "roles.onnx"), sensed(**values)
    alike = {name: reading[:1].expand_as(reading) for name, reading in readings.items()} | {"shirt": readings["shirt"]}
    _, memory = file.run(alike, file.blank_memory(6))
    assert not np.allclose(memory[0], memory[1])
    np.testing.assert_allclose(memory[[0, 1, 1]], memory[3:], atol=1e-6)


def test_what_is_learned_on_one_wing_holds_on_the_other():
    values = {"game": {"name": "soccer"}, "teams": [2, 2]}
    policy, readings = Policy(Scenario.model_validate(values), Training(), BLUE), sensed(**values)
    readings["ball"][..., :2] = readings["goals"][:, :1, :2] / 2 + 0.4 * readings["walls"][:, 1:2, :2]
    readings["ball"][..., :2] += readings["goals"][:, 1:, :2] / 2
    readings["odometry"] = torch.tensor([0.1, 1.0]).expand(4, 2)
    mirrored = {name: reading.clone() for name, reading in readings.items()}
    for name, reading in mirrored.items():
        reading[..., 1 : 2 if name in ("walls", "goals") else 4 : 2] *= -1
    memory = torch.zeros(4, policy.memory_size)
    command, reflected = policy(readings, memory)[0], policy(mirrored, memory)[0]
    torch.testing.assert_close(reflected, command * torch.tensor([1, -1]), atol=1e-4, rtol=0)


def test_a_file_that_drifts_from_torch_is_not_written(policy, exported, tmp_path, monkeypatch):
    model = onnx.load(exported)
    weights = next(tensor for tensor in model.graph.initializer if tensor.name.endswith("from_input.bias"))
    weights.raw_data = (onnx.numpy_helper.to_array(weights) + np.float32(0.01)).tobytes()
    monkeypatch.setattr(export, "_convert", lambda *_: model)
    with pytest.raises(RondoError, match="ONNX Runtime and torch differ"):
        export.export(policy, PROVENANCE, tmp_path / "policy.onnx")
    assert not list(tmp_path.iterdir())
