"""A search's memory: for how long nobody has been near each cell of a grid over the arena.

Tensors are real, with a first axis over worlds or robots, so that a policy can keep one too.
"""

import torch
from torch import Tensor

SIDE = 8
CELLS = SIDE * SIDE
FADE_SECONDS = 30.0
"""A hider may have come since, so what has been searched goes stale over about this long."""
NEAR, BLUR = 0.48, 0.3
"""In units of the range of sight: a cell is searched from this near, give or take half of the second."""


def cell_centres(size: Tensor) -> Tensor:
    """`[batch, cell, 2]`, in arenas of `size` `[batch, 2]`."""
    marks = (torch.arange(SIDE, device=size.device) + 0.5) / SIDE - 0.5
    return torch.stack(torch.meshgrid(marks, marks, indexing="ij"), -1).flatten(0, 1) * size[:, None]


def nearness_to(cells: Tensor, places: Tensor, sight: float) -> Tensor:
    """How well a robot at each of `places` `[batch, place, 2]` searches each cell, `[batch, place, cell]`."""
    x, y = (cells[:, None, :, axis] - places[:, :, axis, None] for axis in range(2))
    return ((NEAR * sight - (x * x + y * y).sqrt()) / (BLUR * sight) + 0.5).clamp(0.0, 1.0)


def searched(before: Tensor, nearness: Tensor, period: float) -> Tensor:
    """`[batch, cell]` a step later: 1 for a cell that has just been searched, and 0 for one that never was."""
    return torch.maximum(before * (1 - period / FADE_SECONDS), nearness.amax(1))
