"""Rollouts kept by one run and learned from by another, through V-trace.

Their actions came from another policy, so PPO's loss would be biased on them. V-trace weights each step by the
ratio of the two policies' densities, cut off at 1, which makes the targets sound for a policy between the two.
"""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils._pytree import tree_map_only

from rondo_core.errors import RondoError
from rondo_policies.algorithms.ppo import AuxiliaryLoss, RolePPO, masked_mean
from rondo_policies.algorithms.teacher_student import LATENT
from rondo_policies.common.run_files import EXPERIENCE_FOLDER
from rondo_policies.common.tensor_file import load_tensors, save_tensors
from rondo_policies.policy.policy import ParameterGroup

FORMAT_VERSION = 1
SHARE = 0.25
"""Each minibatch is joined by this many old samples for each new one."""

log = logging.getLogger(__name__)


def record(learner: RolePPO, run: Path, team: str, group: ParameterGroup, number: int) -> None:
    """Keep the rollout just collected. Every tensor is `[time, robot, ...]`."""
    storage = learner.storage
    steps = {
        "actions": storage.actions,
        "log_density": storage.actions_log_prob[..., 0],
        "rewards": storage.rewards[..., 0],
        "dones": storage.dones[..., 0],
        "acted": learner.acted,
    }
    path = run / EXPERIENCE_FOLDER / f"{team}-{group.role}-{group.body}-{number:04}.pt"
    save_tensors({"format_version": FORMAT_VERSION, "observations": dict(storage.observations), **steps}, path)


def v_trace(rewards: Tensor, values: Tensor, discounts: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
    """Targets for the values, and advantages. `values` has one more step than the rest, which are `[time, robot]`."""
    targets = [values[-1]]
    for step in reversed(range(len(rewards))):
        advantage = rewards[step] + discounts[step] * targets[-1] - values[step]
        targets.append(values[step] + weights[step] * advantage)
    stacked = torch.stack(targets[::-1])
    return stacked[:-1], rewards + discounts * stacked[1:] - values[:-1]


class OldExperience:
    """One file is in memory at a time. Its robots are replayed as teachers, who need no memory of the past."""

    def __init__(self, runs: Sequence[str], team: str, body: str, learner: RolePPO, rng: np.random.Generator) -> None:
        """It takes the rollouts of its own `body`, in any role: V-trace corrects for a policy, not for dynamics."""
        self._learner, self._rng, self._paths = learner, rng, []
        for run in runs:
            paths = sorted((Path(run) / EXPERIENCE_FOLDER).glob(f"{team}-*-{body}-[0-9]*.pt"))
            if not paths:
                raise RondoError(
                    f"training.experience.runs: {run} kept no rollouts of a {team} {body}; train it with "
                    "training.experience.record above 0"
                )
            self._paths += paths
            self._load(paths)

    def auxiliary_losses(self, weight: float) -> list[AuxiliaryLoss]:
        """One for the next update; or none, when no file is left."""
        learner, rollout = self._learner, self._load(self._paths)
        moved = tree_map_only(Tensor, lambda values: values.to(learner.device), rollout)
        return [partial(_loss, learner, moved, weight)] if rollout else []

    def _load(self, paths: list[Path]) -> dict[str, Any]:
        """Any of these. One that is damaged is named and dropped."""
        while paths:
            path = paths[self._rng.integers(len(paths))]
            try:
                rollout = load_tensors(path, "a rollout", FORMAT_VERSION)
            except RondoError as error:
                log.warning("Skipping a rollout: %s", error)
                paths.remove(path)
                continue
            kept = rollout.get("observations", {}) if isinstance(rollout, dict) else {}
            ours = self._learner.storage.observations
            if {name: v.shape[2:] for name, v in kept.items()} != {name: v.shape[2:] for name, v in ours.items()}:
                raise RondoError(f"training.experience.runs: {path} is not from this game with these teams")
            return rollout
        return {}


def _loss(learner: RolePPO, rollout: dict[str, Any], weight: float, robots: Tensor, _: Tensor) -> Tensor:
    rows = torch.randint(rollout["acted"].shape[1], (max(1, round(SHARE * len(robots))),), device=robots.device)
    observations = {name: values[:, rows] for name, values in rollout["observations"].items()}
    names = ("actions", "log_density", "rewards", "dones", "acted")
    actions, behaviour, rewards, dones, acted = (rollout[name][:, rows] for name in names)
    latent = learner.actor(observations, actions.new_zeros(0, 0))[0]
    values = learner.critic({**observations, LATENT: latent})[..., 0]
    log_density, acted = learner.actor.distribution.log_prob(actions)[:-1], acted[:-1]
    with torch.no_grad():
        # A step that was not played has weight 0, so the one before it bootstraps from its value.
        weights = (log_density - behaviour[:-1]).clamp(max=0).exp() * acted
        targets, advantages = v_trace(rewards[:-1], values, learner.gamma * (1 - dones[:-1].float()), weights)
        advantages = advantages / (masked_mean(advantages.square(), acted).sqrt() + 1e-8)
    return weight * masked_mean((values[:-1] - targets).square() - weights * advantages * log_density, acted)
