"""Planar vectors as `[..., 2]`."""

import torch
from torch import Tensor

from rondo_core.readings import Readings
from rondo_policies.common.constants import constant

WING = 0.03
"""The right wing begins this far off the middle, in metres, so that noise flips nothing at a kick-off."""


def handedness(focus: Tensor, readings: Readings) -> Tensor:
    """`[robot, 2]`: (1, -1) where the axes are mirrored, else (1, 1)."""
    if "goals" not in readings:
        return torch.ones_like(focus[:1])
    theirs, ours = readings["goals"][..., :2].unbind(1)
    left = ((focus - ours)[:, None] @ axes(bearing(theirs - ours)))[..., 1]
    return torch.where(left < -WING, constant([1, -1], focus), 1.0)


def bearing(focus: Tensor) -> Tensor:
    """The unit vector along it."""
    return focus / length(focus).clamp(min=1e-3)


def axes(direction: Tensor) -> Tensor:
    """`rows @ axes(direction)` gives vectors `[robot, row, 2]` in axes whose x is the unit vector `direction`."""
    return (direction @ constant([[1, 0, 0, 1], [0, -1, 1, 0]], direction)).unflatten(-1, (2, 2))


def length(vectors: Tensor) -> Tensor:
    return torch.linalg.vector_norm(vectors, dim=-1, keepdim=True)
