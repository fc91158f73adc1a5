"""From raw readings to what the networks see. Nothing here is learned, so a rollout computes it once."""

import torch
from torch import Tensor

from rondo_core.readings import Readings
from rondo_sim.drive import DifferentialDrive

SETS = ("teammates", "opponents", "obstacles")
OWN = "own"
LENGTH = 2.0
"""The unit of distance, in metres. Speeds are in units of the robot's limits."""
REACH = 0.5
"""Nearness is exp(-distance / REACH)."""


def features(readings: Readings, drive: DifferentialDrive) -> dict[str, Tensor]:
    """`own` is `[..., feature]`. Each set is `[..., row, feature]`, whose last feature is its weight in a mean.

    Bearings are unit vectors, never angles: ONNX Runtime and torch disagree on atan2 at ±π.
    """
    twists = torch.cat([readings["odometry"], readings["last_command"]], -1)
    limits = twists.new_tensor([drive.max_speed, drive.max_turn_rate] * 2)
    towards, distance = readings["walls"].split([2, 1], -1)
    nearness = torch.exp(-distance.clamp(min=0) / REACH)
    to_centre = (towards * distance).sum(-2) / (2 * LENGTH)
    own = [twists / limits, to_centre, (towards * nearness).sum(-2), nearness.sum(-2)]
    sets = {
        name: _members(readings[name], LENGTH if name == "obstacles" else drive.max_speed) for name in SETS
    }
    seen = sets["opponents"][..., -1].sum(-1, keepdim=True)
    return {OWN: torch.cat([*own, seen], -1), **sets}


def _members(rows: Tensor, unit: float) -> Tensor:
    x, y, *details, present = rows.unbind(-1)
    distance = (x * x + y * y).sqrt().clamp(min=1e-4)
    nearness = torch.exp(-distance / REACH)
    weight = present / (distance + REACH)
    columns = [x / distance, y / distance, x / LENGTH, y / LENGTH, distance / LENGTH, 2 * nearness]
    columns += [detail / unit for detail in details]
    columns.append(weight / (weight.sum(-1, keepdim=True) + 1e-6))
    return torch.stack([column * present for column in columns], -1)


def flatten(parts: dict[str, Tensor]) -> Tensor:
    """One vector, for networks that only ever see one team size. Rows come nearest first."""
    return torch.cat([parts[OWN], *(parts[name].flatten(-2) for name in SETS)], -1)
