"""A replay buffer of frames."""

from collections.abc import Mapping

import torch
from torch import Tensor

from rondo_core.camera import IMAGE

KEPT_BYTES = 250_000_000
"""Of earlier frames, in memory."""


class FrameStore:
    """The latest frames, each with what it holds."""

    host_only = ("_next",)

    def __init__(self, example: Mapping[str, Tensor]) -> None:
        size = KEPT_BYTES // example[IMAGE][0].numel()
        self._values = {name: values.new_empty(size, *values.shape[1:]) for name, values in example.items()}
        self._next, self._filled = 0, torch.zeros((), device=example[IMAGE].device)

    def add(self, frames: Mapping[str, Tensor]) -> None:
        size, count = len(self._values[IMAGE]), len(frames[IMAGE])
        rows = (self._next + torch.arange(min(count, size), device=self._filled.device)) % size
        for name, values in self._values.items():
            values[rows] = frames[name][:size]
        self._next += len(rows)
        self._filled.fill_(min(self._next, size))

    def sample(self, count: int) -> dict[str, Tensor]:
        rows = (torch.rand(count, device=self._filled.device) * (self._filled - 0.01)).long()
        return {name: values.index_select(0, rows) for name, values in self._values.items()}
