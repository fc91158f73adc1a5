"""Steering that turns with the scene: one small network scores each sector of a polar histogram."""

import torch
from torch import Tensor, nn

from rondo_policies.adapters.histogram import DIRECTIONS

SPEED = 1.5
"""The length of a course that lies all in one sector, where 1 is full speed. One between two is still fast."""


class SectorScorer(nn.Module):
    """What it learns of one direction holds for all. At first it prefers none."""

    _directions: Tensor

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.hidden, self.score = nn.Linear(features, width), nn.Linear(width, 1, bias=False)
        nn.init.zeros_(self.score.weight)
        self.register_buffer("_directions", torch.tensor(SPEED * DIRECTIONS).float(), persistent=False)

    def forward(self, sectors: Tensor) -> Tensor:
        """From `[..., sector, feature]` to a course `[..., 2]`: the mean direction, by the softmax of the scores."""
        return (4 * self.score(self.hidden(sectors).relu())[..., 0]).softmax(-1) @ self._directions
