"""Rondo's own algorithm: PPO with a teacher beside each student, and what a recipe adds to its loss."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tensordict import TensorDict
from torch import Tensor, nn

from rondo_core.rules import TEAM_NAMES
from rondo_policies.algorithms import experience
from rondo_policies.algorithms.algorithm import Algorithm
from rondo_policies.algorithms.happo import update_in_turn
from rondo_policies.algorithms.kickstart import Kickstarter
from rondo_policies.algorithms.pixel_ppo import PixelPPO
from rondo_policies.algorithms.ppo import AuxiliaryLoss, RolePPO, Stage, StudentPPO
from rondo_policies.config.settings import Training
from rondo_policies.envs.team_env import TeamEnv
from rondo_policies.policy.policy import Policy
from rondo_sim.players.lineup import Coded, coded, is_coded

SETTLING_UPDATES = 12
"""After a warm start the teacher and the critic start anew, as they depend on team size, and are fitted this long."""
SETTLING_SHARE = 0.2
"""Or for this share of the run, if that is shorter."""


class TeamPPO(Algorithm):
    """It has a learner for each of the policy's parameter groups."""

    host_only = "_progress", "_kick", "_kickstarters", "_experience"

    def __init__(self, policy: Policy, env: TeamEnv, settings: Training) -> None:
        super().__init__(policy, env, settings)
        role = policy.role(torch.arange(env.team_size, device=env.device)).repeat(env.squads)
        several = len(policy.roles) > 1
        self._rows = [(role == index).nonzero()[:, 0] if several else slice(None) for index in role.unique()]
        kind = PixelPPO if policy.from_pixels else StudentPPO if policy.sees_in_every_world else RolePPO
        self.learners = [
            kind(observations, student, settings, self._stage(0.0, len(observations)))
            for observations, student in zip(self._by_role(env.get_observations()), policy.students, strict=True)
        ]
        self._coded = [coded(name) for name in settings.kickstart.teachers if is_coded(name)]
        self._advice: dict[Coded, list[Tensor]] = {}
        """What each teacher that is code would have done, at each step of the rollout."""
        self._kick = 0.0
        """The weight of the teachers' advice in this rollout."""
        runs, rng = settings.experience.runs, np.random.default_rng([env.env.generator.initial_seed(), 1])
        self._experience = [
            experience.OldExperience(runs, TEAM_NAMES[policy.team], group.body, learner, rng)
            for group, learner in zip(policy.groups, self.learners, strict=True)
            if runs
        ]

    def learn_from(self, teachers: Sequence[Policy]) -> None:
        self._kickstarters = [Kickstarter(teachers, self.policy.adapter, learner) for learner in self.learners]

    def begin_rollout(self, progress: float) -> None:
        settings, kickstart, self._progress = self.settings, self.settings.kickstart, progress
        for learner in self.learners:
            if (stage := self._stage(progress, learner.storage.num_envs)) != learner.stage:
                learner.begin(stage)
            if final := settings.final_exploration:
                learner.limit_exploration(final + (settings.exploration - final) * max(0, 1 - progress))
        self._kick = kickstart.weight * max(0, 1 - progress / kickstart.fade) if kickstart.teachers else 0
        if kickstart.teachers and self.learners[0].stage.copying:
            self._kick = 1.0
        self._advice = {teacher: [] for teacher in self._coded if self._kick}

    def act(self, observations: TensorDict) -> Tensor:
        env = self.env
        for teacher, advice in self._advice.items():
            advice.append(env.scripted_actions(teacher))
        actions = torch.empty(env.num_envs, env.num_actions, device=env.device)
        for learner, rows, seen in zip(self.learners, self._rows, self._by_role(observations), strict=True):
            actions[rows] = learner.act(seen)
        return actions

    def process_env_step(
        self, observations: TensorDict, rewards: Tensor, dones: Tensor, extras: dict[str, Any]
    ) -> None:
        for learner, rows in zip(self.learners, self._rows, strict=True):
            learner.process_env_step(observations, rewards[rows], dones[rows], {"acted": extras["acted"][rows]})

    def end_rollout(self, observations: TensorDict) -> None:
        for learner, seen in zip(self.learners, self._by_role(observations), strict=True):
            learner.compute_returns(seen)

    def update(self, progress: float) -> dict[str, float]:
        losses: list[list[AuxiliaryLoss]] = [[] for _ in self.learners]
        if self._kick:
            for own, kickstarter, rows in zip(losses, self._kickstarters, self._rows, strict=True):
                advice = [actions[rows] for actions in chain(*self._advice.values())]
                own.append(kickstarter.auxiliary_loss(self._kick, advice))
        for own, old in zip(losses, self._experience, strict=False):
            own += old.auxiliary_losses(self.settings.experience.weight)
        for learner in self.learners:
            learner.desired_kl = self.settings.kl * (1 - 0.8 * progress)
            learner.before_update(self._progress)
        reports = update_in_turn(self.learners, losses, self.env.squads)
        curves: dict[str, float] = {}
        for role, learner, (figures, optimiser) in zip(self.policy.roles, self.learners, reports, strict=True):
            suffix = f"/{role}" if len(reports) > 1 else ""
            curves |= {f"loss/{name}{suffix}": value for name, value in figures.items()}
            curves |= {f"optimiser/{name}{suffix}": value for name, value in optimiser.items()}
            curves |= {name + suffix: value for name, value in learner.curves().items()}
        return curves

    def keep_rollout(self, run: Path, number: int) -> None:
        for group, learner in zip(self.policy.groups, self.learners, strict=True):
            experience.record(learner, run, TEAM_NAMES[self.policy.team], group, number)

    def save(self) -> list[dict]:
        return [learner.save() for learner in self.learners]

    def load(self, saved: list[dict]) -> None:
        for learner, own in zip(self.learners, saved, strict=True):
            learner.load(own)

    @property
    def student_squads(self) -> int:
        learner = self.learners[0]
        return learner.stage.students * self.env.squads // learner.storage.num_envs

    def modules(self) -> list[nn.Module]:
        return [self.policy, *(model for learner in self.learners for model in (learner.actor, learner.critic))]

    def _by_role(self, values: Any) -> list[Any]:
        return [values[rows] for rows in self._rows] if len(self._rows) > 1 else [values]

    def _stage(self, progress: float, everyone: int) -> Stage:
        settings, squads = self.settings, self.env.squads
        students = settings.student_squads(squads) * (everyone // squads)
        copyists = students if self.policy.sees_in_every_world else everyone
        if settings.kickstart.teachers and progress < settings.kickstart.copy_first:
            return Stage(copyists, reinforce=False, imitation=1.0, settling=True, copying=True)
        if settings.warm_start and self.env.updates < SETTLING_UPDATES and progress < SETTLING_SHARE:
            return Stage(copyists, reinforce=False, imitation=1.0, settling=True)
        if settings.scheme == "student-only" and not self.policy.from_pixels:
            return Stage(everyone, reinforce=True, imitation=0.0)
        if settings.scheme != "two-stage":
            return Stage(students, reinforce=True, imitation=settings.imitation)
        if progress < 1 - settings.student_share:
            return Stage(0, reinforce=True, imitation=0.0)
        return Stage(everyone, reinforce=False, imitation=1.0)
