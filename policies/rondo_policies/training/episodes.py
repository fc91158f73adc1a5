"""The episodes that end during training, gathered once a rollout so that no step waits for the device."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rondo_policies.common import ranks
from rondo_policies.envs.team_env import TeamEnv
from rondo_policies.training.reset_sampler import ResetSampler
from rondo_sim.env.environment import Outcome


class Episode(NamedTuple):
    """Plain values, so that ranks can tell each other of it."""

    world: int
    began: int
    ended: int
    """Both in control steps since the environment was made."""
    seconds: float
    result: int
    """The learner's: 1, 0 or -1."""
    reward: float
    difficulty: list[float]

    @property
    def real(self) -> bool:
        return self.difficulty == [1, 1]


class EpisodeLog:
    host_only = "_tick", "diverged"

    def __init__(self, env: TeamEnv, starts: ResetSampler) -> None:
        self._team, self._starts, self._tick, self.diverged = env, starts, 0, 0
        self._reward = torch.zeros(env.env.worlds, device=env.device)
        self._rows: list[Tensor] = []

    def follow(self, outcome: Outcome, rewards: Tensor) -> None:
        env, starts = self._team.env, self._starts
        self._reward = self._reward * ~env.fresh + rewards.view(self._team.squads, -1)[: env.worlds].mean(1)
        whole = outcome.ended & ~outcome.diverged & ~starts.logged
        columns = [whole, outcome.diverged, env.steps, outcome.result, self._reward]
        self._rows.append(torch.stack([*columns, *starts.difficulty.T], -1))

    def take(self) -> list[Episode]:
        """Those that were played whole, from a start of their own, since the last call."""
        rows, first, episodes = torch.stack(self._rows).cpu().numpy(), self._tick + 1, []
        self._rows, self._tick = [], self._tick + len(rows)
        self.diverged += sum(ranks.gathered(int(rows[..., 1].sum())))
        period, sign = self._team.env.period, 1 - 2 * self._team.team
        for tick, world in np.argwhere(rows[..., 0]).tolist():
            _, _, steps, result, reward = rows[tick, world, :5].tolist()
            if (began := first + tick - int(steps)) >= 0:
                how = steps * period, sign * int(result), reward, rows[tick, world, 5:].tolist()
                episodes.append(Episode(world, began, first + tick, *how))
        return episodes
