"""Export the policy as one ONNX file, and prove that the file does what the module does."""

import copy
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from rondo_core.atomic import replacing
from rondo_core.errors import RondoError
from rondo_core.policy_file import (
    BLANK_CHECKSUM,
    CHECKSUM_KEY,
    METADATA_KEY,
    PolicyFile,
    PolicySpec,
    Provenance,
    seal,
)
from rondo_policies.policy.module import PolicyModule
from rondo_policies.policy.trained import WEIGHTS_PREFIX
from rondo_sim.backends import Compute
from rondo_sim.common.onnx_graph import exporting, to_onnx
from rondo_sim.env.environment import Environment, by_robot, seed_for
from rondo_sim.players.lineup import field
from rondo_sim.sensors.radio import Radio
from rondo_sim.tasks.custom.graph import rules_graph

CHECK_STEPS, TRIAL_STEPS = 500, 10
TOLERANCE = 1e-3
"""Of a command, in units of its limit, and of memory."""
BROADCASTING = ("Add", "Sub", "Mul", "Div", "Max", "Min", "Greater", "Less", "Where")


def export(policy: PolicyModule, provenance: Provenance, path: Path, steps: int | None = None) -> float:
    """Write the policy file, unless it differs from `policy`. Returns the largest difference that was found."""
    with _DetachedCopies():
        policy = copy.deepcopy(policy).cpu().eval()
    spec = policy.describe(provenance).model_copy(update={"rules_graph": rules_graph(policy.scenario)})
    model = _convert(policy, spec)
    onnx.helper.set_model_props(model, {METADATA_KEY: spec.model_dump_json(), CHECKSUM_KEY: BLANK_CHECKSUM})
    with replacing(path) as draft:
        draft.write_bytes(seal(model.SerializeToString()))
        difference = largest_difference(policy, PolicyFile(draft), steps or CHECK_STEPS)
        if not difference <= TOLERANCE:
            raise RondoError(
                f"{path} was not written: ONNX Runtime and torch differ by {difference:.1e}, and {TOLERANCE:.0e} is "
                "allowed"
                + f"; does {' or '.join(policy.code)} draw random numbers, or keep a state?"
                * bool(policy.code)
            )
    return difference


def require_exportable(policy: PolicyModule) -> None:
    """Try it now, before any time is spent on training."""
    provenance = Provenance(recipe={}, seed=0, commit="", minutes=0, samples=0, hardware="")
    with tempfile.TemporaryDirectory() as folder, torch.random.fork_rng(devices=[]):
        export(policy, provenance, Path(folder, "policy.onnx"), steps=TRIAL_STEPS)


@torch.inference_mode()
def largest_difference(policy: PolicyModule, file: PolicyFile, steps: int) -> float:
    """Play the game, and show both the same readings. They also begin each step with the same memory.

    Rounding that built up in two memories would say nothing of the file: a robot that stands on the place which it
    remembers turns a micrometre into a large angle.
    """
    env, team = Environment(policy.scenario, 2, seed_for("export"), Compute(), rewarded=False), policy.team
    opponent, theirs = field("scripted", env, 1 - team), file.blank_memory(env.worlds * env.scenario.teams[team])
    differences = []
    reach = np.subtract(file.spec.limits.high, file.spec.limits.low) / 2
    radio = Radio(env, team, policy.message_size)
    for _ in range(steps):
        readings = by_robot(env.senses(team, policy.camera, radio.listen()))
        expected, ours = policy(readings, torch.from_numpy(theirs))
        command, theirs = file.run({name: values.numpy() for name, values in readings.items()}, theirs)
        radio.send(torch.from_numpy(file.spec.message(theirs)))
        differences.append(np.abs((command - expected.numpy()) / reach).max())
        differences.append(np.abs(theirs - ours.numpy()).max())
        commands = [expected.unflatten(0, (env.worlds, -1)), opponent.act()]
        env.step(commands[team], commands[1 - team])
    return float(np.max(differences))


class _DetachedCopies(TorchFunctionMode):
    """Another learner's actor may still hold tensors of its last update, which torch refuses to copy."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone()
        return func(*args, **kwargs or {})


class _Positional(nn.Module):
    def __init__(self, policy: PolicyModule) -> None:
        super().__init__()
        self.policy = policy

    def forward(self, inputs: list[Tensor]) -> tuple[Tensor, Tensor]:
        *values, memory = inputs
        return self.policy({s.name: value for s, value in zip(self.policy.signals, values, strict=True)}, memory)


def _convert(policy: PolicyModule, spec: PolicySpec) -> onnx.ModelProto:
    readings = policy.blank_readings(7, {signal.name: 6 for signal in policy.signals})
    inputs = [*readings.values(), torch.zeros(7, policy.memory_size)]
    axes = [{0: "robots", 1: f"{signal.name}_rows"} if signal.is_set else {0: "robots"} for signal in spec.inputs]
    names = ([signal.name for signal in signals] for signals in (spec.inputs, spec.outputs))
    with exporting(policy.code):
        model = to_onnx(_Positional(policy), inputs, axes, *names)
    graph = model.graph
    # The exporter stores some weights transposed, under names of its own. A warm start needs them as torch has them.
    kept = {tensor.name for tensor in graph.initializer}
    for name, weight in policy.state_dict(prefix=WEIGHTS_PREFIX).items():
        if name not in kept:
            graph.initializer.append(onnx.numpy_helper.from_array(weight.numpy(), name))
    _rank_scalars(graph)
    return model


def _rank_scalars(graph: onnx.GraphProto) -> None:
    """ONNX Runtime broadcasts a scalar over `[..., 1]` one value at a time, unless both have as many axes."""
    ranks = {value.name: len(value.type.tensor_type.shape.dim) for value in graph.value_info}
    scalars = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer if not tensor.dims}
    made = {}
    for node in (node for node in graph.node if node.op_type in BROADCASTING):
        for place, name in enumerate(node.input):
            if name in scalars and (rank := ranks.get(node.output[0])):
                node.input[place] = ranked = f"{name}_in_{rank}_axes"
                made[ranked] = onnx.numpy_helper.from_array(scalars[name].reshape([1] * rank), ranked)
    graph.initializer.extend(made.values())
