"""The scripted pursuers. They have the student's senses, and nothing more."""

import torch
from torch import Tensor

from rondo_core.games.pursuit import PursuitRules
from rondo_core.robot.spec import Robot
from rondo_core.rules import BLUE
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.approach import Approach, pose

LEAD = 2.0
"""The furthest ahead that the evader is predicted, in seconds."""
SPREAD = 1.5
"""Teammates nearer than this, in metres, push each other's course apart."""


class ScriptedPursuers:
    """Each aims where the nearest evader will be, comes in from its own side, and searches when it loses sight."""

    def __init__(self, env: SensedWorld, robot: Robot) -> None:
        assert isinstance(env.scenario.game, PursuitRules)
        self._env, self._robot, self._capture_radius = env, robot, env.scenario.game.capture_radius
        self._approach = Approach(env, BLUE, robot)
        self._aim = torch.zeros(env.worlds, env.scenario.teams[BLUE], dtype=torch.complex64, device=env.device)

    def act(self) -> Tensor:
        env, readings = self._env, self._env.readings(BLUE)
        (position, heading), evader, mates = pose(readings), readings["opponents"][:, :, 0], readings["teammates"]

        offset, velocity = (
            torch.complex(evader[..., 0], evader[..., 1]),
            torch.complex(evader[..., 2], evader[..., 3]),
        )
        lead = ((offset.abs() - self._capture_radius) / self._robot.drive.max_speed).clamp(0, LEAD)
        ahead = position + (offset + lead * velocity) * heading
        x, y = (side / 2 - self._robot.radius for side in env.scenario.arena.size)
        ahead = torch.complex(ahead.real.clamp(-x, x), ahead.imag.clamp(-y, y))
        # Out of sight, it goes to where the evader was heading, and from there on round the arena's centre.
        new, reach = env.newcomers[:, env.teams[BLUE]], env.scenario.senses.range
        first, onwards = 0 * position, 0.5j * min(x, y) * position.sgn()
        if min(x, y) > reach:  # From the centre it would see little of this arena, so it sweeps its own part.
            first, onwards = position, position + reach * heading
            onwards = torch.complex(_mirrored(onwards.real, x), _mirrored(onwards.imag, y))
        aim = torch.where(new, first, self._aim)
        aim = torch.where((aim - position).abs() < 0.4, onwards, aim)
        self._aim = torch.where(evader[..., 4] > 0, ahead, aim)

        to_aim = (self._aim - position) * heading.conj()
        to_mates = torch.complex(mates[..., 0], mates[..., 1])
        crowding = (to_mates.sgn() * (1 - to_mates.abs() / SPREAD).clamp(min=0)).sum(-1)
        wish = (to_aim.sgn() - crowding * to_aim.abs().clamp(max=1)).sgn()
        return self._approach.commands(readings, wish, to_aim.abs())


def _mirrored(values: Tensor, bound: float) -> Tensor:
    return 2 * values.clamp(-bound, bound) - values
