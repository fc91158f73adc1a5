"""Export the student as one ONNX file, and prove that the file does what the module does."""

import copy
import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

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
from rondo_core.readings import COMMAND, READINGS, Signal
from rondo_core.rules import BLUE
from rondo_policies.student import Student, example_readings
from rondo_sim.backends import Compute
from rondo_sim.environment import Environment, by_robot, seed_for
from rondo_sim.players.evader import ScriptedEvader
from rondo_sim.scenario import Scenario

CHECK_STEPS = 500
TOLERANCE = 1e-3
"""Of a command, in units of its limit, and of memory."""


def export(student: Student, scenario: Scenario, provenance: Provenance, path: Path) -> float:
    """Write the policy file, unless it differs from `student`. Returns the largest difference that was found."""
    student = copy.deepcopy(student).cpu().eval()
    env = Environment(scenario, 2, seed_for("export"), Compute())
    memory = Signal(name="memory", shape=(student.memory_size,))
    spec = PolicySpec(
        robot=env.robot.name,
        radius=env.robot.radius,
        control_rate=env.robot.control_rate,
        inputs=(*READINGS["pursuit"], memory),
        outputs=(COMMAND, memory.model_copy(update={"name": "next_memory"})),
        limits=env.robot.drive.limits,
        senses=scenario.senses,
        game=scenario.game,
        arena=scenario.arena,
        provenance=provenance,
    )
    model = _convert(student, spec)
    onnx.helper.set_model_props(model, {METADATA_KEY: spec.model_dump_json(), CHECKSUM_KEY: BLANK_CHECKSUM})
    with replacing(path) as draft:
        draft.write_bytes(seal(model.SerializeToString()))
        difference = largest_difference(student, PolicyFile(draft), env)
        if not difference <= TOLERANCE:
            raise RondoError(
                f"{path} was not written: over {CHECK_STEPS} steps ONNX Runtime and torch differ by {difference:.1e}, "
                f"and {TOLERANCE:.0e} is allowed"
            )
    return difference


@torch.inference_mode()
def largest_difference(student: Student, policy: PolicyFile, env: Environment) -> float:
    """Play the game, and show both the same readings. Each keeps its own memory throughout, so errors build up."""
    evader, robots = ScriptedEvader(env), env.worlds * env.scenario.teams[BLUE]
    theirs = policy.blank_memory(robots)
    ours, differences = torch.from_numpy(theirs), []
    for _ in range(CHECK_STEPS):
        readings = by_robot(env.readings(BLUE))
        expected, ours = student(readings, ours)
        command, theirs = policy.run({name: values.numpy() for name, values in readings.items()}, theirs)
        differences.append(np.abs((command - expected.numpy()) / policy.spec.limits.high).max())
        differences.append(np.abs(theirs - ours.numpy()).max())
        env.step(expected.unflatten(0, (env.worlds, -1)), evader.act())
    return float(np.max(differences))


class _Positional(nn.Module):
    def __init__(self, student: Student) -> None:
        super().__init__()
        self.student = student

    def forward(self, inputs: list[Tensor]) -> tuple[Tensor, Tensor]:
        *values, memory = inputs
        return self.student(
            {signal.name: value for signal, value in zip(READINGS["pursuit"], values, strict=True)}, memory
        )


def _convert(student: Student, spec: PolicySpec) -> onnx.ModelProto:
    inputs = [*example_readings(robots=7, rows=6).values(), torch.zeros(7, student.memory_size)]
    axes = [{0: "robots", 1: f"{signal.name}_rows"} if signal.is_set else {0: "robots"} for signal in spec.inputs]
    # The exporter warns of its own internals, and of packages that it could do without.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _Positional(student).eval(),
            (inputs,),
            input_names=[signal.name for signal in spec.inputs],
            output_names=[signal.name for signal in spec.outputs],
            dynamic_shapes=(axes,),
            opset_version=18,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        del part.metadata_props[:]  # Stack traces, with the paths of whoever exported.
    return model
