"""One team in training: its own worlds, opponents, policy and algorithm. A rollout, then an update."""

from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rondo_core.code_names import names_code
from rondo_core.importing import source_of, traced
from rondo_core.readings import SIDE
from rondo_core.rules import TEAM_NAMES
from rondo_policies.algorithms.registry import algorithm_of
from rondo_policies.common import ranks
from rondo_policies.common.captured import Captured
from rondo_policies.config.settings import Training
from rondo_policies.envs.team_env import TeamEnv
from rondo_policies.league.matchmaker import Matchmaker
from rondo_policies.league.pool import Pool
from rondo_policies.perception.estimator_trainer import EstimatorTrainer, TrackerTrainer
from rondo_policies.perception.multi_tracker_trainer import MultiTrackerTrainer
from rondo_policies.perception.pixel_feed import PixelFeed
from rondo_policies.policy.policy import Policy
from rondo_policies.policy.view import CameraFeed
from rondo_policies.training.curriculum import curriculum
from rondo_policies.training.curriculum.shaping import annealed
from rondo_policies.training.episodes import Episode, EpisodeLog
from rondo_policies.training.footprint import require_room
from rondo_policies.training.reset_sampler import ResetSampler
from rondo_policies.training.win_rates import WinRates
from rondo_sim.env.environment import Environment

HARNESS_SHARE = 0.6
"""Of a run, by when its harness is slack."""


class TeamRunner:
    def __init__(
        self, env: Environment, policy: Policy, rival: Policy, teachers: list[Policy], settings: Training, pool: Path
    ) -> None:
        """`rival` is the latest policy of the other side, which may be this one. `pool` is the snapshots' folder."""
        self.policy, self.settings, team = policy, settings, policy.team
        self.name, league = TEAM_NAMES[team], settings.league
        rng = np.random.default_rng(env.simulation.generator.initial_seed())
        # Out of step with each other, or every world would run out of time at once.
        env.steps = torch.randint_like(env.steps, env.max_steps)
        if settings.fallen_starts is not None:
            env.simulation.embodiment.fallen_share = settings.fallen_starts
        env.simulation.embodiment.crouched_share = settings.crouched_starts
        env.simulation.embodiment.arched_share = settings.arched_starts
        env.simulation.push_speed *= settings.push_factor
        self._harness = env.simulation.embodiment.harness() if settings.harness else None
        self.pool = Pool(env, 1 - team, pool, league.hardness, rng)
        mirror = rival is policy and env.scenario.symmetric
        self.matchmaker = Matchmaker(env, 1 - team, league, self.pool, rival, mirror)
        if SIDE in policy.signals:
            env.rig(team).scenery.swap_sides(self.matchmaker.either_side)
        rendered = settings.student_squads(env.worlds)
        self._estimator_trainer: EstimatorTrainer | None = None
        if policy.eyes:
            kind = MultiTrackerTrainer if policy.sees_in_every_world else TrackerTrainer
            self._estimator_trainer = kind(env, team, policy.eyes, rendered, settings.sight)
        feed: CameraFeed | None = self._estimator_trainer
        if policy.from_pixels:
            feed = PixelFeed(env, team, settings, SIDE in policy.signals)
        self.env = TeamEnv(env, policy, self.matchmaker, feed)
        self.curriculum = curriculum(settings.curriculum, len(self.matchmaker.fixed) * ranks.count(), rng)
        self._starts = ResetSampler(self.env, settings, self.curriculum, self.matchmaker.fixed)
        self.log = EpisodeLog(self.env, self._starts)
        self._fixed = set(self.matchmaker.fixed.tolist())
        self._win_rates, self._shaping = WinRates(env.max_steps), 1.0
        self._paid: list[Tensor] = []

        require_room(self.env, settings)
        with self.blamed():
            self.algorithm = algorithm_of(settings.algorithm)(policy, self.env, settings)
            self.algorithm.learn_from(teachers)
        played = [self.env, self.algorithm, self._starts, self.log, self._paid]
        self.rollout = Captured(self._rollout, played, env.device, settings.capture)

    def blamed(self) -> AbstractContextManager[None]:
        """Within this, an error in a lab's own algorithm is named by its line."""
        name = self.settings.algorithm
        return traced(name, source_of(algorithm_of(name).update)[0]) if names_code(name) else nullcontext()

    @torch.inference_mode()
    def play(self, progress: float) -> list[tuple[str, int]]:
        """Collect a rollout. `progress` is the share of the run done.

        Returns the students' results, of all ranks, that count for ratings: the opponent, and 1, 0 or -1.
        """
        self.begin_rollout(progress)
        self.rollout()
        # Every rank takes in all episodes in the same order, which keeps curriculum, shaping and pool the same.
        everyones = chain(*ranks.gathered([(episode, self._setting(episode)) for episode in self.log.take()]))
        ended = sorted(((Episode(*episode), setting) for episode, setting in everyones), key=lambda each: each[0].ended)
        return [result for episode, setting in ended if (result := self._take_in(episode, *setting))]

    def begin_rollout(self, progress: float) -> None:
        """All that the host decides for a rollout."""
        logged, students = self.settings.logged_starts, self.algorithm.student_squads
        self._progress = progress
        self.algorithm.begin_rollout(progress)
        if self.algorithm.student_squads != students:
            self._win_rates.clear()
        self._starts.logged_share.fill_(logged.share * max(0, 1 - progress / logged.fade))
        if self._harness:
            self._harness.most.fill_(self.settings.harness * max(0, 1 - progress / HARNESS_SHARE))
        self.env.shaping.fill_(self._shaping)
        self._starts.prepare()
        self.matchmaker.rotate(self.settings.steps)
        self._paid.clear()

    def step(self) -> None:
        """One control step of a rollout. On a GPU, it copies nothing to or from the host and never waits."""
        env = self.env
        observations, rewards, dones, extras = env.step(self.algorithm.act(env.get_observations()))
        self.algorithm.process_env_step(observations, rewards, dones, extras)
        self.log.follow(extras["outcome"], rewards)
        self._starts.follow()
        terms = extras["outcome"].terms[:, :, env.env.teams[env.team]].mean((1, 2))
        self._paid.append(torch.cat([rewards.mean()[None], terms]))

    def learn(self, spent: float) -> dict[str, float]:
        """Update on the rollout just played; returns the curves. `spent` is the share of the budget of samples."""
        curves = self.algorithm.update(spent)
        self.env.updates += 1
        means = torch.cat([self._starts.difficulty.mean()[None], torch.stack(self._paid).mean(0)])
        names = ["play/difficulty", "play/reward", *(f"reward/{name}" for name in self.env.env.term_names)]
        curves |= dict(zip(names, ranks.stacked(means).mean(0).tolist(), strict=True))
        curves |= {"play/shaping": self._shaping} | self._win_rates.curves()
        return curves | (self._estimator_trainer.learn(self._progress) if self._estimator_trainer else {})

    def state(self) -> dict[str, Any]:
        return {
            "learners": self.algorithm.save(),
            "updates": self.env.updates,
            "diverged": self.log.diverged,
            "shaping": self._shaping,
            "pool": self.pool.state(),
            "syllabus": self.curriculum.state() if self.curriculum else {},
            "sight": self._estimator_trainer.state() if self._estimator_trainer else {},
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.algorithm.load(state["learners"])
        self.env.updates = state["updates"]
        self.log.diverged, self._shaping = state["diverged"], state["shaping"]
        self.pool.restore(state["pool"])
        if self.curriculum:
            self.curriculum.restore(state["syllabus"])
        if self._estimator_trainer:
            self._estimator_trainer.restore(state["sight"])

    def _rollout(self) -> None:
        for _ in range(self.settings.steps):
            self.step()
        self.algorithm.end_rollout(self.env.get_observations())

    def _setting(self, episode: Episode) -> tuple[bool, bool, str | None]:
        """What only its own rank knows: if a student played, if in a fixed world, and whom it counts against."""
        by_student = episode.world < self.algorithm.student_squads
        return by_student, episode.world in self._fixed, self.matchmaker.opponent_of(episode.world, episode.began)

    def _take_in(self, episode: Episode, by_student: bool, fixed: bool, opponent: str | None) -> tuple[str, int] | None:
        if not episode.real:
            if self.curriculum:
                self.curriculum.record(np.array(episode.difficulty), episode.result > 0, episode.reward)
            return None
        if fixed and (win_rate := self._win_rates.add(episode, by_student)) is not None:
            self._shaping = annealed(self._shaping, win_rate, self.settings.shaping)
        if not opponent:
            return None
        self.pool.record(opponent, episode.result)
        return (opponent, episode.result) if by_student else None
