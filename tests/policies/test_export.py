"""The conversion to ONNX, on modules small enough to convert in a moment."""

import gc
from collections import Counter

import pytest
import torch
from torch import nn

from rondo_core.errors import RondoError
from rondo_core.runtime import session
from rondo_sim.common.onnx_graph import exporting, to_onnx

EXAMPLE, AXES = [torch.zeros(7, 6, 4)], [{0: "robots", 1: "rows"}]


class Pool(nn.Module):
    """A set encoder, with something for each of constant folding, rewriting and the merging of equal nodes."""

    def __init__(self, last=torch.tanh):
        super().__init__()
        self.member, self.head, self.last = nn.Linear(4, 8), nn.Linear(8, 2), last

    def forward(self, inputs):
        members = nn.functional.pad(inputs[0], (0, 0, 0, 1))
        pooled = (self.member(members * 1.0) * torch.arange(8.0)).amax(1)
        return self.last(self.head(pooled.abs() + pooled.abs()))


def convert(module):
    with exporting(["lab.py:Pool"]):
        return to_onnx(module, EXAMPLE, AXES, ["members"], ["command"])


@pytest.fixture(scope="module")
def module():
    return Pool().requires_grad_(False)


@pytest.fixture(scope="module")
def model(module):
    return convert(module)


@pytest.mark.parametrize(("robots", "rows"), [(1, 0), (1, 1), (50, 9)])
def test_it_takes_any_numbers_of_robots_and_rows(module, model, robots, rows):
    members = torch.randn(robots, rows, 4)
    [command] = session(model.SerializeToString()).run(None, {"members": members.numpy()})
    assert command == pytest.approx(module([members]).numpy(), abs=1e-5)


def test_it_is_portable_and_repeatable(module, model):
    assert [(opset.domain, opset.version) for opset in model.opset_import] == [("", 18)]
    assert b".py" not in model.SerializeToString()
    assert convert(module).SerializeToString() == model.SerializeToString()


def test_it_has_the_nodes_that_the_exporters_own_optimiser_leaves(module, model):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rondo_sim.common.onnx_graph._optimise", torch.onnx.ONNXProgram.optimize)
        reference = convert(module)
    ours, theirs = (Counter(node.op_type for node in each.graph.node) for each in (model, reference))
    assert ours == theirs


def test_a_branch_on_a_value_is_refused_and_the_process_is_left_as_it_was():
    with pytest.raises(RondoError, match=r"lab\.py:Pool cannot be exported to ONNX"):
        convert(Pool(lambda values: values if values.sum() > 0 else -values))
    assert gc.isenabled()
    assert not torch.fx.config.do_not_emit_stack_traces
