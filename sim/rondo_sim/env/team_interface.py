"""One team's place in a game, for code from outside Rondo: what it may read, and how far it may command."""

import torch
from torch import Tensor

from rondo_core.errors import RondoError
from rondo_core.readings import SHIRT, SIDE, Readings
from rondo_core.rules import RED
from rondo_sim.env.environment import Environment


class TeamInterface:
    """It gives what a policy file would be given, and limits commands as the guard would."""

    def __init__(self, env: Environment, team: int, cameras: bool = True) -> None:
        """Unless `cameras`, a team that has them reads from motion capture all the same."""
        game = env.scenario.game.name
        if team == RED and env.task.only_tells_blue:
            raise RondoError(f"in {game} only blue has readings, so red cannot be played from outside; use scripted")
        self.env, self.team, self.members = env, team, env.teams[team]
        self._sees = cameras and env.cameras is not None and team == env.scenario.side
        around = env.task.signals(env.scenario, team)
        self._names = [*env.own_readings(team), *(signal.name for signal in around), SHIRT.name]
        limits = [robot.drive.limits for robot in env.fleets[team].robots]
        self.low = torch.tensor([each.low for each in limits], device=env.device)
        """`[robot, column]`, as is `high`."""
        self.high = torch.tensor([each.high for each in limits], device=env.device)

    def readings(self) -> Readings:
        """Each `[world, robot, ...]`."""
        if self._sees:
            return {name: values for name, values in self.env.seen(self.team).items() if name != SIDE.name}
        sensed = self.env.readings(self.team)  # It holds more, such as where tracking's targets really are.
        return {name: sensed[name] for name in self._names}

    def limited(self, commands: Tensor) -> Tensor:
        return self.env.fleets[self.team].slowed(commands).clamp(self.low, self.high)
