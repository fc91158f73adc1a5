"""From raw readings to what the networks see. Nothing here is learned, so a rollout computes it once."""

import torch
from torch import Tensor

from rondo_core.readings import Readings
from rondo_policies.focus import axes, bearing, length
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
    direction, to_focus = bearing(focus), length(focus)
    turn, sets = axes(direction), {}
    for name in SETS:
        offset, detail, present = readings[name].split([2, readings[name].shape[-1] - 3, 1], -1)
        sets[name] = _members(
            offset @ turn, detail if name == "obstacles" else detail @ turn / drive.max_speed, present
        )

    towards, to_wall = readings["walls"].split([2, 1], -1)
    towards = towards @ turn
    room = torch.cat([to_wall, to_wall - towards[..., :1] * to_focus[:, None]], -1)  # The robot's, and the focus's.
    near, beyond = torch.exp(room.clamp(min=0) / -REACH).split(1, -1)
    walls = torch.cat([towards * to_wall / (2 * LENGTH), towards * near, near, towards * beyond], -1).sum(-2)
    speed, turn_rate = torch.stack([readings["odometry"], readings["last_command"]], 1).split(1, -1)
    motion = torch.cat([speed * direction[:, None] / drive.max_speed, turn_rate / drive.max_turn_rate], -1)
    seen = sets["opponents"][..., -1:].sum(-2)
    own = [direction, direction.prod(-1, keepdim=True), to_focus / LENGTH, seen, motion.flatten(1), walls]
    return {OWN: torch.cat(own, -1), **sets}


def _members(offset: Tensor, detail: Tensor, present: Tensor) -> Tensor:
    distance = length(offset).clamp(min=1e-4)
    nearness, weight = 2 * torch.exp(distance / -REACH), present / (distance + REACH)
    columns = [offset / distance, offset / LENGTH, distance / LENGTH, nearness, detail]
    return torch.cat([*columns, weight / (weight.sum(-2, keepdim=True) + 1e-6)], -1) * present


def flatten(parts: dict[str, Tensor]) -> Tensor:
    """One vector, for networks that only ever see one team size. Rows come nearest first."""
    return torch.cat([parts[OWN], *(parts[name].flatten(-2) for name in SETS)], -1)
