"""Steering that turns with the scene: one small network scores each sector of a polar histogram."""

import torch
from torch import Tensor, nn

from rondo_policies.adapters.histogram import DIRECTIONS
from rondo_policies.adapters.speech import SPEAKERS_AXIS

SPEED = 1.5
"""The length of a course that lies all in one sector, where 1 is full speed. One between two is still fast."""


class SectorScorer(nn.Module):
    """What it learns of one direction holds for all. At first it prefers none."""

    _directions: Tensor

    def __init__(self, features: int, width: int, words: int = 0) -> None:
        """Each message has so many `words`."""
        super().__init__()
        self.hidden, self.score = nn.Linear(features + 3 * words, width), nn.Linear(width, 1, bias=False)
        nn.init.zeros_(self.score.weight)
        self.register_buffer("_directions", torch.tensor(SPEED * DIRECTIONS).float(), persistent=False)

    def forward(self, sectors: Tensor) -> Tensor:
        """From `[..., sector, feature]` to a course `[..., 2]`: the mean direction, by the softmax of the scores."""
        return (4 * self.score(self.hidden(sectors).relu())[..., 0]).softmax(-1) @ self._directions

    def with_words(self, sectors: Tensor, speakers: Tensor, words: Tensor) -> Tensor:
        """Each sector also gets the sum of the words that are heard, of those that come from its way, and of those
        whose speaker's focus lies its way."""
        directions = (self._directions / SPEED).to(speakers.dtype)
        bearings, axes = (directions @ speakers[..., columns].mT for columns in (slice(2), SPEAKERS_AXIS))
        weights = torch.stack([torch.ones_like(axes), torch.exp(2 * bearings - 2), axes], -2).flatten(-3, -2)
        heard = weights @ (words * (speakers[..., -1:] > 0)).to(weights.dtype)
        return torch.cat([sectors, heard.unflatten(-2, (len(DIRECTIONS), 3)).flatten(-2).to(sectors.dtype)], -1)
