"""The scripted players of a lab's own game. They know the true scene."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.rules import FAR_AWAY
from rondo_sim.environment import Environment
from rondo_sim.games.own.play import TrueScenes
from rondo_sim.players.approach import Approach
from rondo_sim.robot import Robot

ARRIVED = 0.03
"""In metres."""


class Seekers:
    """Each drives to the nearest target that is worth something, and sooner to one that no teammate is nearer to."""

    def __init__(self, env: Environment, team: int, robot: Robot) -> None:
        self._env, self._team = env, team
        self._scenes, self._approach = TrueScenes(env.simulation), Approach(env, team, robot)

    def act(self) -> Tensor:
        env, members = self._env, self._env.teams[self._team]
        targets = self._scenes.umpire.targets(self._scenes.next(env.state, env.fresh), self._team)
        x, y, worth = pad(targets, (0, 0, 0, 1))[:, None].unbind(-1)
        offsets = torch.complex(x, y) - env.state.position[:, members, None]
        distance = offsets.abs()
        cost, nearest = torch.where(worth > 0, 2 * distance - distance.amin(1, keepdim=True), FAR_AWAY).min(-1)
        aim = offsets.gather(-1, nearest[..., None])[..., 0] * env.state.heading[:, members].conj()
        commands = self._approach.commands(env.readings(self._team), aim.sgn(), aim.abs())
        return commands * ((cost < FAR_AWAY) & (aim.abs() > ARRIVED))[..., None]
