"""The networks on legs: footwork from its own body and, in an arena, tactics and gaze from what is around it."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from rondo_policies.adapters.features import BODY, OWN
from rondo_policies.adapters.legged import PACE_SIZE
from rondo_policies.adapters.neck import GAZE_SIZE
from rondo_policies.adapters.skills import BALL_SIZE
from rondo_policies.config.settings import Network
from rondo_policies.networks.memory import MaskedGRU
from rondo_policies.networks.precision import MLP, calmed
from rondo_policies.networks.student import Student
from rondo_policies.perception.landmarks import UNCERTAINTY


class LeggedActor(Student):
    """The footwork has the same shape in every game, so that a player can start from a walker."""

    _in_use: Tensor

    def __init__(self, example: Mapping[str, Tensor], network: Network, in_use: np.ndarray) -> None:
        """`in_use` is `[on its feet or down, part of the footwork]`: whether that part of an action has any effect."""
        super().__init__(example, network)
        self._body, self.footwork = example[BODY].shape[-1], in_use.shape[1]
        self.register_buffer("_in_use", torch.tensor(in_use, dtype=torch.float32), persistent=False)
        self.actions = self.footwork + PACE_SIZE * (OWN in example) + GAZE_SIZE * (UNCERTAINTY in example)
        self.memory = MaskedGRU(self._body, network.memory, network.latent)
        self.actor = MLP(self._body + network.latent, self.footwork, network.hidden, "relu")
        self.tactics = MLP(self.width, PACE_SIZE, network.hidden, "relu") if OWN in example else None
        self.gaze = MLP(self.width, GAZE_SIZE, network.hidden[-1:], "relu") if UNCERTAINTY in example else None
        for corrections in filter(None, (self.actor, self.gaze)):
            calmed(corrections)
        self._ignore_empty_sets(example, network, *(part[0] for part in (self.tactics, self.gaze) if part))
        with torch.no_grad():
            # Without a ball these get no gradient. Random ones would trip a walker that meets its first.
            for layer in (self.memory.from_input, self.actor[0]):
                layer.weight[:, self._body - BALL_SIZE : self._body] = 0

    def embed(self, parts: Mapping[str, Tensor]) -> Tensor:
        return torch.cat([parts[BODY], super().embed(parts)], -1) if self.tactics else parts[BODY]

    def recall(self, embedding: Tensor, state: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
        return self.memory(embedding[..., : self._body], state, keep)

    def action(self, embedding: Tensor, latent: Tensor) -> Tensor:
        body, pitch = embedding[..., : self._body], embedding[..., self._body :]
        # A part with no effect gets only noise for a gradient, which would use up each update's KL.
        down = body[..., -BALL_SIZE - 1, None] > 0
        footwork = super().action(body, latent) * torch.where(down, self._in_use[1], self._in_use[0])
        return torch.cat([footwork, *(part(pitch) for part in (self.tactics, self.gaze) if part)], -1)
