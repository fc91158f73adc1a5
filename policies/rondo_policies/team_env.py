"""One team's side of a game, as an rsl-rl `VecEnv` in which each robot is one environment."""

from collections.abc import Callable
from typing import Any

import torch
from rsl_rl.env import VecEnv
from tensordict import TensorDict
from torch import Tensor

from rondo_core.readings import Readings
from rondo_core.rules import BLUE
from rondo_policies.features import features, flatten
from rondo_policies.focus import FOCUS_SIZE, follow
from rondo_sim.environment import Environment, by_robot
from rondo_sim.players import Player

PRIVILEGED, KEEP = "privileged", "keep"


class TeamEnv(VecEnv):
    """Observations are the student's features, `privileged` state, and `keep`, which is 0 as an episode begins.

    `dones` marks only true ends. `extras["acted"]` is the alive mask: where it is False the step was not this
    robot's doing, and the observation before it is the one to bootstrap from.
    """

    def __init__(
        self, env: Environment, opponent: Player, command: Callable[[Tensor, Readings, Tensor], Tensor]
    ) -> None:
        self.env, self._opponent, self._command = env, opponent, command
        self.team_size = env.scenario.teams[BLUE]
        self.num_envs, self.num_actions = env.worlds * self.team_size, 2
        self.max_episode_length, self.device, self.cfg = env.max_steps, env.device, env.scenario
        self._focus = torch.zeros(self.num_envs, FOCUS_SIZE, device=env.device)
        self._observe()

    def get_observations(self) -> TensorDict:
        return self._observations

    def step(self, actions: Tensor) -> tuple[TensorDict, Tensor, Tensor, dict[str, Any]]:
        commands = self._command(actions, self._readings, self._focus).unflatten(0, (self.env.worlds, self.team_size))
        outcome = self.env.step(commands, self._opponent.act())
        self._observe()
        team = self.env.teams[BLUE]
        extras = {"acted": outcome.acted[:, team].flatten(), "outcome": outcome}
        return (
            self._observations,
            (outcome.reward + outcome.shaping)[:, team].flatten(),
            outcome.terminated[:, team].flatten(),
            extras,
        )

    def _observe(self) -> None:
        env, drive = self.env, self.env.robot.drive
        self._readings, truth = (by_robot(sense(BLUE)) for sense in (env.readings, env.truth))
        keep = (~env.fresh).float().repeat_interleave(self.team_size)[:, None]
        self._focus = follow(self._focus * keep, self._readings, env.period)
        dynamics = env.simulation.dynamics[:, env.teams[BLUE]].flatten(0, 1)
        privileged = torch.cat([flatten(features(truth, self._focus, drive)), dynamics], -1)
        parts = {**features(self._readings, self._focus, drive), PRIVILEGED: privileged, KEEP: keep}
        self._observations = TensorDict(parts, batch_size=[self.num_envs])
