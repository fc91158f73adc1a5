"""From raw readings to what the networks see. Nothing here is learned, so a rollout computes it once."""

import torch
from torch import Tensor

from rondo_core.readings import Readings
from rondo_policies.focus import bearing, into_axes
from rondo_sim.drive import DifferentialDrive

SETS = ("teammates", "opponents", "obstacles")
OWN = "own"
LENGTH = 2.0
"""The unit of distance, in metres. Speeds are in units of the robot's limits."""
REACH = 0.5
"""Nearness is exp(-distance / REACH)."""


def features(readings: Readings, focus: Tensor, drive: DifferentialDrive) -> dict[str, Tensor]:
    """In axes that point at `focus`: `own` is `[robot, feature]`, and each set `[robot, row, feature]`.

    A row's last feature is its weight in a mean. Bearings are unit vectors, never angles: ONNX Runtime and torch
    disagree on atan2 at ±π.
    """
    cos, sin, to_focus = bearing(focus)
    sets = {}
    for name in SETS:
        x, y, *details, present = readings[name].unbind(-1)
        if name != "obstacles":
            details = list(into_axes(details[0], details[1], cos / drive.max_speed, sin / drive.max_speed))
        sets[name] = _members(*into_axes(x, y, cos, sin), details, present)

    x, y, to_wall = readings["walls"].unbind(-1)
    x, y = into_axes(x, y, cos, sin)
    near, beyond = (torch.exp(-room.clamp(min=0) / REACH) for room in (to_wall, to_wall - x * to_focus))
    to_centre = to_wall / (2 * LENGTH)
    walls = torch.stack([x * to_centre, y * to_centre, x * near, y * near, near, x * beyond, y * beyond], 1).sum(-1)
    motion = []
    for name in ("odometry", "last_command"):
        speed, turn = readings[name].split(1, -1)
        motion += [speed * cos / drive.max_speed, speed * sin / drive.max_speed, turn / drive.max_turn_rate]
    seen = sets["opponents"][..., -1].sum(-1, keepdim=True)
    return {OWN: torch.cat([cos, sin, cos * sin, to_focus / LENGTH, seen, *motion, walls], -1), **sets}


def _members(x: Tensor, y: Tensor, details: list[Tensor], present: Tensor) -> Tensor:
    distance = (x * x + y * y).sqrt().clamp(min=1e-4)
    nearness, weight = 2 * torch.exp(-distance / REACH), present / (distance + REACH)
    columns = [x / distance, y / distance, x / LENGTH, y / LENGTH, distance / LENGTH, nearness, *details]
    return torch.stack([*columns, weight / (weight.sum(-1, keepdim=True) + 1e-6)], -1) * present[..., None]


def flatten(parts: dict[str, Tensor]) -> Tensor:
    """One vector, for networks that only ever see one team size. Rows come nearest first."""
    return torch.cat([parts[OWN], *(parts[name].flatten(-2) for name in SETS)], -1)
