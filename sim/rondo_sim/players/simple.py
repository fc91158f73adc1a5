"""Players that do not try: yardsticks for the others."""

import torch
from torch import Tensor

from rondo_core.robot.spec import Robot
from rondo_sim.common.arrays import uniform
from rondo_sim.env.environment import Environment


class Idle:
    def __init__(self, env: Environment, team: int) -> None:
        rest = torch.tensor(env.robot.drive.rest, device=env.device)
        self._commands = rest.repeat(env.worlds, env.scenario.teams[team], 1)

    def act(self) -> Tensor:
        return self._commands


class Wanderer:
    """Holds a random twist for a second on average, so that it covers ground and does not just shiver."""

    def __init__(self, env: Environment, team: int, robot: Robot) -> None:
        self._env, self._drive = env, robot.drive
        self._limits = torch.tensor(self._drive.top_twist, device=env.device)
        self._commands = self._limits.new_zeros(env.worlds, env.scenario.teams[team], len(self._limits))

    def act(self) -> Tensor:
        shape, generator = (*self._commands.shape[:2], 1 + len(self._limits)), self._env.simulation.generator
        chance = uniform(generator, *shape)
        twist = self._drive.feasible((2 * chance[..., 1:] - 1) * self._limits)
        self._commands = torch.where(chance[..., :1] < self._env.period, twist, self._commands)
        return self._commands
