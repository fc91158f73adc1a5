"""The scripted players of a lab's own game. They know the true scene."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.robot.spec import Robot
from rondo_core.rules import FAR_AWAY
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.approach import Approach
from rondo_sim.tasks.custom.rules import CheckedGame

ARRIVED = 0.03
"""In metres."""


class Seekers:
    """Each drives to the nearest target that is worth something, and sooner to one that no teammate is nearer to."""

    def __init__(self, env: SensedWorld, team: int, robot: Robot, game: CheckedGame) -> None:
        self._env, self._team, self._game = env, team, game
        self._approach = Approach(env, team, robot)

    def act(self) -> Tensor:
        env, members = self._env, self._env.teams[self._team]
        targets = self._game.targets(env.scene(), self._team)
        x, y, worth = pad(targets[..., :3], (0, 0, 0, 1)).unbind(-1)
        offsets = torch.complex(x, y) - env.state.position[:, members, None]
        distance = offsets.abs()
        cost, nearest = torch.where(worth > 0, 2 * distance - distance.amin(1, keepdim=True), FAR_AWAY).min(-1)
        aim = offsets.gather(-1, nearest[..., None])[..., 0] * env.state.heading[:, members].conj()
        commands = self._approach.commands(env.readings(self._team), aim.sgn(), aim.abs())
        return commands * ((cost < FAR_AWAY) & (aim.abs() > ARRIVED))[..., None]
