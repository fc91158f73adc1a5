"""Kickstarting: earlier players say what they would do in the learner's own states, and it is drawn towards that."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.errors import RondoError
from rondo_policies.adapters.adapter import Adapter
from rondo_policies.adapters.skills import KICK
from rondo_policies.algorithms.ppo import AuxiliaryLoss, RolePPO, masked_mean
from rondo_policies.config.priors import MOTIONS
from rondo_policies.policy.policy import Policy
from rondo_policies.policy.view import KEEP

SPREAD = 0.3
"""The loss is the KL divergence between normals of this deviation, so that it leaves exploration alone."""


def require_its_priors(source: Policy, learner: Policy, key: str) -> None:
    """An action that is a residual on a prior means nothing without it."""
    for name in sorted(source.settings.priors.residual - learner.settings.priors.residual):
        raise RondoError(f"{key}: that policy acts on top of the prior {name}; set training.priors.{name} to true")
    added = learner.settings.priors.residual - source.settings.priors.residual
    for name in sorted(added & MOTIONS) if source.kit[0].legs else ():
        raise RondoError(
            f"{key}: that policy moves its joints without the prior {name}; set training.priors.{name} to false"
        )


def require_like_features(teacher: Policy, learner: Policy) -> None:
    """A teacher is shown the learner's features."""
    require_its_priors(teacher, learner, "training.kickstart.teachers")
    own, theirs = learner.settings, teacher.settings
    if teacher.from_pixels or (learner.from_pixels and (teacher.camera or not learner.kit[0].legs)):
        raise RondoError(
            "training.kickstart.teachers: a pixel policy teaches no other, and is taught only by code or, on legs, "
            "by a policy without a camera; to begin from a pixel policy, name it in training.warm_start"
        )
    if (own.adapter, own.observations) != (theirs.adapter, theirs.observations):
        raise RondoError(
            f"training.kickstart.teachers: a teacher needs the learner's features, and has training.adapter "
            f"{theirs.adapter or 'null'} and training.observations {list(theirs.observations)}"
        )
    if theirs.network.radial != own.network.radial:
        raise RondoError("training.kickstart.teachers: a teacher needs the learner's training.network.radial")
    if theirs.network.local != own.network.local or (teacher.message_size and not learner.message_size):
        raise RondoError(
            "training.kickstart.teachers: a teacher needs the learner's training.network.local, and cannot be one "
            "that listens for messages unless the learner sends them"
        )


class Kickstarter:
    """The teachers may have any networks and team size. Each counts the same, within its scope."""

    def __init__(self, teachers: Sequence[Policy], adapter: Adapter, learner: RolePPO) -> None:
        self._teachers, self._learner = [teacher.to(learner.device) for teacher in teachers], learner
        self._adapter, robots = adapter, learner.storage.num_envs
        self._states = [torch.zeros(robots, teacher.state_size, device=learner.device) for teacher in teachers]

    def auxiliary_loss(self, weight: float, scripted: list[Tensor]) -> AuxiliaryLoss:
        """For the rollout just collected. `scripted` has the actions of each teacher that is code, step by step."""
        learner = self._learner
        advice = torch.stack(self._advice() + scripted).unflatten(0, (-1, learner.storage.num_transitions_per_env))
        names = [teacher.scenario.game.name for teacher in self._teachers] + ["scripted"] * (
            len(advice) - len(self._teachers)
        )
        ones, seen = torch.ones_like(advice[0]), learner.storage.observations
        scopes = torch.stack([ones * self._adapter.scope(name, seen) for name in names])
        if KICK in names:  # Where it advises, the others would hold it back.
            kicks = scopes[names.index(KICK)]
            scopes = torch.stack(
                [own if name == KICK else own * (1 - kicks) for name, own in zip(names, scopes, strict=True)]
            )
        return partial(_loss, advice.new_tensor(weight), advice, scopes, learner.acted)

    @torch.no_grad()
    def _advice(self) -> list[Tensor]:
        """Teacher by teacher, step by step."""
        steps, actions = self._learner.storage.observations.unbind(0), []
        for index, teacher in enumerate(self._teachers):
            for parts in steps:
                action, self._states[index] = teacher.act(parts, self._states[index], parts[KEEP])
                action = self._adapter.advice(action, parts)
                actions.append(pad(action, (0, self._learner.actor.student.actions - action.shape[-1])))
        return actions


def _loss(weight: Tensor, advice: Tensor, scopes: Tensor, acted: Tensor, robots: Tensor, mean: Tensor) -> Tensor:
    distance = ((mean - advice[:, :, robots]).square() * scopes[:, :, robots]).sum(-1).mean(0)
    return weight * masked_mean(distance, acted[:, robots]) / (2 * SPREAD**2)
