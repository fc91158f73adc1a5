"""One recurrent network from a camera's frame, and the robot's own senses, to its action."""

from collections.abc import Callable, Mapping

import numpy as np
import torch
from torch import Tensor

from rondo_policies.adapters.features import BODY, OWN
from rondo_policies.adapters.legged import PACE_SIZE, POLAR, mirrored
from rondo_policies.adapters.legged_pixels import HAND
from rondo_policies.adapters.neck import GAZE_SIZE
from rondo_policies.adapters.skills import BALL_SIZE
from rondo_policies.config.settings import Network
from rondo_policies.networks.legged_actor import LeggedActor
from rondo_policies.networks.precision import MLP, calmed
from rondo_policies.networks.sight import Sight
from rondo_policies.networks.student import Student

FELT = 10
"""So many of the body's features, before those of the ball, tell of its gait: from the pace to whether it is down."""


class WheeledPixelActor(Student):
    """An action is a twist, where 1 is the robot's limit."""

    actions = 2

    def __init__(self, example: Mapping[str, Tensor], network: Network, sight: Callable[[int], Sight]) -> None:
        """`sight` makes one for so many features of the robot's own."""
        super().__init__(example, network)
        self.sight = sight(example[OWN].shape[-1])
        self.width, self.latent_size, self.state_size = (
            self.sight.width,
            self.sight.latent_size,
            self.sight.memory.width,
        )
        self.actor = calmed(MLP(self.width + self.latent_size, self.actions, network.hidden, "relu"))

    def embed(self, parts: Mapping[str, Tensor]) -> Tensor:
        return self.sight.embed(parts, parts[OWN])

    def recall(self, embedding: Tensor, state: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
        return self.sight.memory(embedding, state, keep)


class LeggedPixelActor(LeggedActor):
    """The footwork of any player on legs, so that it can start from one. What it sees gives the rest of its action.

    In place of the ball's features, the footwork has the output of `feel`.
    """

    def __init__(
        self, example: Mapping[str, Tensor], network: Network, in_use: np.ndarray, sight: Callable[[int], Sight]
    ) -> None:
        super().__init__({BODY: example[BODY]}, network, in_use)
        self.sight, self.actions = sight(FELT + 1), self.footwork + PACE_SIZE + GAZE_SIZE
        known = self.sight.width + self.sight.latent_size
        self.feel = calmed(MLP(known, BALL_SIZE, network.hidden[-1:], "relu"))
        self.steering = calmed(MLP(known, 1 + PACE_SIZE, network.hidden, "relu"))
        """Whether the gait clock waits, and the pace."""
        self.neck = calmed(MLP(known, GAZE_SIZE, network.hidden[-1:], "relu"))
        self._latents = [self.sight.latent_size, BALL_SIZE, network.latent]
        self._embeddings = [self._body - BALL_SIZE, 1, self.sight.width]
        self.latent_size, self.state_size = sum(self._latents), self.sight.memory.width + self.memory.width

    def embed(self, parts: Mapping[str, Tensor]) -> Tensor:
        body, hand = parts[BODY][..., :-BALL_SIZE].float(), parts[HAND].float()
        return torch.cat([body, hand, self.sight.embed(parts, torch.cat([body[..., -FELT:], hand], -1))], -1)

    def recall(self, embedding: Tensor, state: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
        body, hand, seen = embedding.split(self._embeddings, -1)
        in_mind, in_the_feet = state.split([self.sight.memory.width, self.memory.width], -1)
        latent, in_mind = self.sight.memory(seen, in_mind, keep)
        ball = mirrored(self.feel(torch.cat([seen, latent], -1)), [False, *3 * POLAR[:2]], hand)
        footing, in_the_feet = self.memory(torch.cat([body, ball], -1), in_the_feet, keep)
        return torch.cat([latent, ball, footing], -1), torch.cat([in_mind, in_the_feet], -1)

    def action(self, embedding: Tensor, latent: Tensor) -> Tensor:
        (body, _, seen), (own, ball, footing) = embedding.split(self._embeddings, -1), latent.split(self._latents, -1)
        joints = super().action(torch.cat([body, ball], -1), footing)[..., :-1]
        known = torch.cat([seen, own], -1)
        return torch.cat([joints, self.steering(known), self.neck(known)], -1)

    def ball_felt(self, latent: Tensor) -> Tensor:
        return latent.split(self._latents, -1)[1]


PixelActor = WheeledPixelActor | LeggedPixelActor
