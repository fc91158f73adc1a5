"""Readings with the robots last, `[column, row, robot]`. A planar vector is two columns.

A robot's sets have a few rows of a few columns. With the robots last, each operation runs along one long axis, and is
several times as fast on a CPU.
"""

import torch
from torch import Tensor


def columns(members: Tensor) -> Tensor:
    """From `[robot, row, column]`, or from `[robot, column]` as one row."""
    return (members if members.ndim == 3 else members[:, None]).permute(2, 1, 0).contiguous()


def rows(values: Tensor) -> Tensor:
    """Back to `[robot, row, column]`."""
    return values.permute(2, 1, 0)


def one_row(values: Tensor) -> Tensor:
    """Row after row, `[row × column, 1, robot]`."""
    return values.transpose(0, 1).flatten(0, 1)[:, None]


def norm(vectors: Tensor) -> Tensor:
    x, y = vectors.split(1)
    return torch.addcmul(x * x, y, y).sqrt_()


def direction(vectors: Tensor) -> Tensor:
    return vectors / norm(vectors).clamp(min=1e-3)


class Axes:
    """Their x is `forward`, `[2, 1, robot]`. A `hand` of (1, −1) mirrors them."""

    def __init__(self, forward: Tensor, hand: Tensor | None = None) -> None:
        cos, sin = forward.split(1)
        of_x, of_y = torch.cat([cos, -sin]), torch.cat([sin, cos])
        self._x, self._y = (of_x, of_y) if hand is None else (of_x * hand, of_y * hand)

    def __call__(self, vectors: Tensor) -> Tensor:
        """The same vectors, in these axes."""
        x, y = vectors.split(1)
        return torch.addcmul(x * self._x, y, self._y)
