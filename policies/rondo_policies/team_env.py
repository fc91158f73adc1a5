"""One team's side of a game, as an rsl-rl `VecEnv` in which each robot is one environment."""

from collections.abc import Callable
from typing import Any

import torch
from rsl_rl.env import VecEnv
from tensordict import TensorDict
from torch import Tensor

from rondo_core.readings import Readings
from rondo_policies.features import features, flatten
from rondo_sim.environment import BLUE, Environment
from rondo_sim.players import Player

PRIVILEGED, KEEP = "privileged", "keep"


class TeamEnv(VecEnv):
    """Observations are the student's features, `privileged` state, and `keep`, which is 0 as an episode begins.

    `dones` marks only true ends. `extras["acted"]` is the alive mask: where it is False the step was not this
    robot's doing, and the observation before it is the one to bootstrap from.
    """

    def __init__(
        self, env: Environment, opponent: Player, command: Callable[[Tensor, Readings], Tensor]
    ) -> None:
        self.env, self._opponent, self._command = env, opponent, command
        self.team_size = env.scenario.teams[BLUE]
        self.num_envs, self.num_actions = env.worlds * self.team_size, 2
        self.max_episode_length, self.device, self.cfg = env.max_steps, env.device, env.scenario
        self._observe()

    def get_observations(self) -> TensorDict:
        return self._observations

    def step(self, actions: Tensor) -> tuple[TensorDict, Tensor, Tensor, dict[str, Any]]:
        commands = self._command(actions, self._readings).unflatten(0, (self.env.worlds, self.team_size))
        outcome = self.env.step(commands, self._opponent.act())
        self._observe()
        team = self.env.teams[BLUE]
        extras = {"acted": outcome.acted[:, team].flatten(), "outcome": outcome}
        return self._observations, outcome.reward.flatten(), outcome.terminated[:, team].flatten(), extras

    def _observe(self) -> None:
        env, drive = self.env, self.env.robot.drive
        self._readings = {name: values.flatten(0, 1) for name, values in env.readings(BLUE).items()}
        dynamics = env.simulation.dynamics[:, env.teams[BLUE]]
        privileged = torch.cat([flatten(features(env.truth(BLUE), drive)), dynamics], -1)
        keep = (~env.fresh).float().repeat_interleave(self.team_size)[:, None]
        parts = {**features(self._readings, drive), PRIVILEGED: privileged.flatten(0, 1), KEEP: keep}
        self._observations = TensorDict(parts, batch_size=[self.num_envs])
