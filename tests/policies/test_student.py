import numpy as np
import onnx
import pytest
import torch

from rondo_core.errors import RondoError
from rondo_core.policy_file import PolicyFile, Provenance
from rondo_core.rules import BLUE
from rondo_policies import export
from rondo_policies.settings import Training
from rondo_policies.student import Memory, Student
from rondo_sim.backends import Compute
from rondo_sim.environment import Environment, by_robot
from rondo_sim.scenario import Scenario

PROVENANCE = Provenance(recipe={}, seed=0, commit="none", minutes=0, samples=0, hardware="test")


def sensed(**values):
    env = Environment(Scenario.model_validate(values), 2, 0, Compute())
    return by_robot(env.readings(BLUE))


@pytest.fixture(scope="module")
def student():
    torch.manual_seed(0)
    return Student(Environment(Scenario(), 1, 0, Compute()).robot, Training()).requires_grad_(False)


@pytest.fixture(scope="module")
def exported(student, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "my policy.onnx"
    export.export(student, Scenario(), PROVENANCE, path)
    return path


def test_memory_is_a_gru_that_can_forget_mid_sequence():
    torch.manual_seed(0)
    memory, gru, inputs = Memory(5, 4, 3), torch.nn.GRU(5, 4), torch.randn(9, 2, 5)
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


def test_neither_the_order_of_neighbours_nor_absent_ones_matter(student):
    readings = sensed(teams=[5, 3])
    memory = torch.zeros(10, student.memory_size)
    shuffled = dict(readings)
    for name in ("teammates", "opponents", "obstacles"):
        absent = torch.full_like(readings[name], torch.nan)
        absent[..., -1] = 0
        shuffled[name] = torch.cat([absent, readings[name].flip(1)], 1)
    torch.testing.assert_close(student(shuffled, memory), student(readings, memory))
    alone = readings | {"teammates": readings["teammates"][:, :0]}
    assert not torch.allclose(student(alone, memory)[1], student(readings, memory)[1])


@pytest.mark.parametrize(
    "values", [{"teams": [1, 1], "arena": {"obstacles": 0}}, {"teams": [14, 5], "senses": {"neighbours": 13}}]
)
def test_the_file_takes_sets_of_any_size(student, exported, values):
    readings, policy = sensed(**values), PolicyFile(exported)
    memory = policy.blank_memory(len(readings["walls"]))
    for ours, theirs in zip(student(readings, torch.from_numpy(memory)), policy.run(readings, memory), strict=True):
        np.testing.assert_allclose(theirs, ours, atol=1e-4)


def test_the_file_stands_alone_and_describes_its_graph(exported):
    assert list(exported.parent.iterdir()) == [exported]
    onnx.checker.check_model(exported)
    graph, spec = onnx.load(exported).graph, PolicyFile(exported).spec
    for signals, values in ((spec.inputs, graph.input), (spec.outputs, graph.output)):
        shapes = [(v.name, tuple(d.dim_value or None for d in v.type.tensor_type.shape.dim[1:])) for v in values]
        assert shapes == [(signal.name, signal.shape) for signal in signals]
    assert b"rondo_policies/" not in exported.read_bytes()


def test_a_file_that_drifts_from_torch_is_not_written(student, exported, tmp_path, monkeypatch):
    model = onnx.load(exported)
    weights = next(tensor for tensor in model.graph.initializer if tensor.name.endswith("from_input.bias"))
    weights.raw_data = (onnx.numpy_helper.to_array(weights) + np.float32(0.01)).tobytes()
    monkeypatch.setattr(export, "_convert", lambda *_: model)
    with pytest.raises(RondoError, match="ONNX Runtime and torch differ"):
        export.export(student, Scenario(), PROVENANCE, tmp_path / "policy.onnx")
    assert not list(tmp_path.iterdir())
