"""The networks that a robot runs: from features, through a memory, to an action."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from rondo_policies.adapters.features import OWN, SECTORS, SPEAKERS
from rondo_policies.adapters.speech import DRAFTS, WORDS
from rondo_policies.config.settings import COURSE, Network
from rondo_policies.networks.encoders import SetEncoders
from rondo_policies.networks.memory import MaskedGRU
from rondo_policies.networks.precision import MLP, calmed
from rondo_policies.networks.sector_scorer import SectorScorer
from rondo_policies.perception.landmarks import UNCERTAINTY

RESIDUAL = 0.15
"""Beside proposed courses the actor's output counts this much. At 1 its drift would use up each update's KL."""


class Student(nn.Module):
    """What the networks of all robots share. A subclass adds the memory and the actor."""

    memory: MaskedGRU
    actor: MLP
    actions: int
    footwork = 0
    """The first this many parts of an action move joints, and the rest steer."""

    def __init__(self, example: Mapping[str, Tensor], network: Network) -> None:
        """`example` holds features with as many rows in each set as training will have."""
        super().__init__()
        self.sets = SetEncoders(_with_words(example, example[WORDS]) if network.message else example, network)
        self.scorer = None
        if SECTORS in example:
            self.scorer = SectorScorer(example[SECTORS].shape[-1], network.embedding, network.message)
        self.width = self.sets.width + 2 * bool(self.scorer)
        """Of the embedding, which ends with the course of any `scorer`."""
        self.latent_size, self.state_size = network.latent, network.memory
        self.voice = MLP(example[OWN].shape[-1], network.message, [network.embedding]) if network.message else None
        self.doubt = (
            nn.Parameter(torch.zeros(example[UNCERTAINTY].shape[-1], self.width)) if UNCERTAINTY in example else None
        )
        """Added to the embedding, and at first 0, so that a policy with a camera can start from one without."""

    def embed(self, parts: Mapping[str, Tensor]) -> Tensor:
        if self.voice is not None:
            words = self.words(parts[DRAFTS]) if DRAFTS in parts else parts[WORDS]
            heard = {SECTORS: self.scorer.with_words(parts[SECTORS], parts[SPEAKERS], words)} if self.scorer else {}
            parts = _with_words(parts, words) | heard
        embedding = self.sets(parts)
        if self.scorer:
            embedding = torch.cat([embedding, self.scorer(parts[SECTORS])], -1)
        return embedding if self.doubt is None else embedding + parts[UNCERTAINTY] @ self.doubt

    def words(self, own: Tensor) -> Tensor:
        """What a robot with these features of its own says."""
        assert self.voice is not None
        return self.voice(own).tanh()

    def recall(self, embedding: Tensor, state: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
        """See `MaskedGRU.forward`."""
        return self.memory(embedding, state, keep)

    def action(self, embedding: Tensor, latent: Tensor) -> Tensor:
        """The mean action. The latent is its own, or the teacher's."""
        return self.actor(torch.cat([embedding, latent.to(embedding.dtype)], -1))

    def forward(self, parts: Mapping[str, Tensor], state: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
        """One step on its own latent: the action and the next state, each `[robot, ...]`."""
        embedding = self.embed(parts)
        latent, state = self.recall(embedding[None], state, keep[None])
        return self.action(embedding, latent[0]), state

    @torch.no_grad()
    def _ignore_empty_sets(self, example: Mapping[str, Tensor], network: Network, *layers: nn.Linear) -> None:
        """A set that training leaves empty gets no gradient, so its random weights would upset a larger team.

        The `layers` take the embedding first.
        """
        for index, name in enumerate(self.sets):
            if not example[name].shape[-2]:
                first = example[OWN].shape[-1] + index * network.embedding
                for layer in layers:
                    layer.weight[:, first : first + network.embedding] = 0


def _with_words(parts: Mapping[str, Tensor], words: Tensor) -> dict[str, Tensor]:
    speakers = parts[SPEAKERS]
    return {**parts, SPEAKERS: torch.cat([words * (speakers[..., -1:] > 0), speakers], -1)}


class PlanarActor(Student):
    """On wheels or rotors. An action is a velocity in the focus's axes, or a tracker's twist; 1 is full speed."""

    actions = 2

    def __init__(self, example: Mapping[str, Tensor], network: Network, approach: float) -> None:
        """At first it heads for the focus at the speed `approach`."""
        super().__init__(example, network)
        self.memory = MaskedGRU(self.width, network.memory, network.latent)
        self.actor = calmed(MLP(self.width + network.latent, self.actions, network.hidden, "relu"))
        self._courses = self.sets.courses + [slice(-COURSE, None)] * bool(self.scorer)
        with torch.no_grad():
            self.actor[-1].bias.copy_(torch.tensor([approach, 0.0]) / (RESIDUAL if self._courses else 1))
        self._ignore_empty_sets(example, network, self.memory.from_input, self.actor[0])

    def action(self, embedding: Tensor, latent: Tensor) -> Tensor:
        action = super().action(embedding, latent)
        if not self._courses:
            return action
        return sum((embedding[..., course] for course in self._courses), RESIDUAL * action)
