"""A robot's focus: the nearest opponent or, out of sight, the place where it was last seen.

The networks see the world, and give their course, in axes that point at the focus. A tactic learned facing one way
then holds facing every way.
"""

import torch
from torch import Tensor

from rondo_core.readings import Readings

FOCUS_SIZE = 2


def follow(focus: Tensor, readings: Readings, period: float) -> Tensor:
    """The focus `[robot, 2]` in the robot's frame, a step later. Zeros are a new robot's: it looks to the centre."""
    speed, turn = (readings["odometry"] * period).split(1, -1)
    x, y = focus.split(1, -1)
    remembered = torch.cat(into_axes(x - speed, y, turn.cos(), turn.sin()), -1)
    centre = (readings["walls"][..., :2] * readings["walls"][..., 2:]).sum(-2) / 2
    remembered = torch.where(x.abs() + y.abs() > 0, remembered, centre)

    offsets, present = readings["opponents"][..., :2], readings["opponents"][..., -1:]
    least, index = torch.where(present > 0, offsets.square().sum(-1, keepdim=True), 1e9).min(1, keepdim=True)
    return torch.where(least[:, 0] < 1e9, offsets.gather(1, index.expand(-1, 1, 2))[:, 0], remembered)


def bearing(focus: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Cosine, sine and distance of the focus, each `[robot, 1]`."""
    distance = focus.square().sum(-1, keepdim=True).sqrt()
    cos, sin = (focus / distance.clamp(min=1e-3)).split(1, -1)
    return cos, sin, distance


def into_axes(x: Tensor, y: Tensor, cos: Tensor, sin: Tensor) -> tuple[Tensor, Tensor]:
    """A vector's components in axes that are turned by the given angle."""
    return x * cos + y * sin, y * cos - x * sin
