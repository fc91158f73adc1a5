"""How training's episodes begin: by the rules, eased by a curriculum, or at a moment from a log."""

import numpy as np
import torch
from torch import Tensor

from rondo_policies.config.settings import Training
from rondo_policies.envs.team_env import TeamEnv
from rondo_policies.training.curriculum import Curriculum
from rondo_policies.training.logged import LoggedMoments
from rondo_sim.common.arrays import uniform
from rondo_sim.env.environment import LAYOUT_STEPS
from rondo_sim.world.state import Layout

CANDIDATES = 8
"""An eased start is picked from the better half of this many scattered ones."""
REAL_SHARE = 4
"""One in this many of a curriculum's worlds plays the real game throughout, so that its score is known."""


class ResetSampler:
    host_only = ("_curriculum",)

    def __init__(self, env: TeamEnv, settings: Training, curriculum: Curriculum | None, fixed: Tensor) -> None:
        """The curriculum sets the worlds `fixed`, which play fixed opponents."""
        self._team, self._env, self._settings, self._curriculum = env, env.env, settings, curriculum
        logs = settings.logged_starts.logs
        self._moments = LoggedMoments(logs, self._env) if logs else None
        self._taught = fixed[len(fixed) // REAL_SHARE :] if curriculum else fixed[:0]
        self.logged_share = torch.zeros((), device=env.device)
        draws = settings.steps // LAYOUT_STEPS + 1
        self._lessons, self._lesson = torch.ones(draws, len(self._taught), 2, device=env.device), 0
        self.difficulty = self._next_difficulty = torch.ones(self._env.worlds, 2, device=env.device)
        """`[world, 2]`: of the episode under way."""
        self.logged = self._next_logged = torch.zeros_like(self._env.fresh)
        """`[world]`: it began at a logged moment."""
        self._active = bool(curriculum or logs or settings.scattered_starts)
        if self._active:
            self._env.starts = self._draw
        self.prepare()

    def prepare(self) -> None:
        """Before a rollout: draw all of the curriculum's games, so that no step copies them to the device."""
        if self._curriculum:
            draws = [self._curriculum.draw(len(self._taught)) for _ in self._lessons]
            self._lessons.copy_(self._lessons.new_tensor(np.stack(draws)))
            self._lesson = 0

    def follow(self) -> None:
        """After each step, take up what was drawn for the worlds that have begun again."""
        if not self._active:
            return
        env, fresh = self._env, self._env.fresh
        self.difficulty = torch.where(fresh[:, None], self._next_difficulty, self.difficulty)
        self.logged = torch.where(fresh, self._next_logged, self.logged)
        slowest = self._settings.curriculum.slowest
        self._team.opponent_speed = slowest + (1 - slowest) * self.difficulty[:, :1]
        late = max(0, env.max_steps - max(1, round(self._settings.logged_starts.seconds / env.period)))
        env.steps = torch.where(fresh & self.logged, late, env.steps)

    def _draw(self, worlds: int) -> Layout:
        env = self._env
        layout = env.task.reset(worlds)
        eased, logged = torch.rand(2, worlds, generator=env.simulation.generator, device=env.device)
        if share := self._settings.scattered_starts:
            layout = env.task.scatter(worlds).where(uniform(env.generator, worlds) < share, layout)
        if self._curriculum:
            self._next_difficulty = difficulty = torch.ones_like(self.difficulty)
            difficulty[self._taught] = self._lessons[self._lesson]
            self._lesson = (self._lesson + 1) % len(self._lessons)
            layout = self._favourable(difficulty[:, 1]).where(eased > difficulty[:, 1], layout)
        if self._moments:
            self._next_logged = logged < self.logged_share
            layout = self._moments.draw(worlds).where(self._next_logged, layout)
        return layout

    def _favourable(self, difficulty: Tensor) -> Layout:
        """Ranked by the game's own potential, so that a new game needs no code for easy starts."""
        env = self._env
        drawn, everyone = [env.task.scatter(env.worlds) for _ in range(CANDIDATES)], torch.ones_like(env.alive)
        potentials = [env.task.potential(each, everyone)[:, env.teams[self._team.team]].mean(1) for each in drawn]
        order = torch.stack(potentials, 1).argsort(1, descending=True)
        chosen, layout = order.gather(1, (difficulty[:, None] * (CANDIDATES // 2)).long())[:, 0], drawn[0]
        for index, each in enumerate(drawn[1:], 1):
            layout = each.where(chosen == index, layout)
        return layout
