"""The scripted pursuers. They have the student's senses, and nothing more."""

import torch
from array_api_compat import array_namespace
from torch import Tensor

from rondo_core.rules import BLUE, PursuitRules
from rondo_sim.arrays import native, tensor
from rondo_sim.environment import Environment
from rondo_sim.players.steering import Fan
from rondo_sim.robot import Robot

LEAD = 2.0
"""The furthest ahead that the evader is predicted, in seconds."""
SPREAD = 1.5
"""Teammates nearer than this, in metres, push each other's course apart."""


class ScriptedPursuers:
    """Each aims where the nearest evader will be, comes in from its own side, and searches when it loses sight."""

    def __init__(self, env: Environment, robot: Robot) -> None:
        assert isinstance(env.scenario.game, PursuitRules)
        self._env, self._robot, self._capture_radius = env, robot, env.scenario.game.capture_radius
        self._fan = Fan(robot.drive, robot.radius + 0.02, env.scenario.arena, env.device)
        self._aim = torch.zeros(env.worlds, env.scenario.teams[BLUE], dtype=torch.complex64, device=env.device)

    def act(self) -> Tensor:
        env, fan, readings = self._env, self._fan, self._env.readings(BLUE)
        walls, evader, mates = readings["walls"], readings["opponents"][:, :, 0], readings["teammates"]
        heading = torch.complex(walls[..., 0, 0], -walls[..., 0, 1])
        position = torch.complex(walls[..., 2, 2] - walls[..., 0, 2], walls[..., 3, 2] - walls[..., 1, 2]) / 2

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
        wish = (to_aim.sgn() - crowding * to_aim.abs().clamp(max=1)).sgn().flatten()

        nearness = fan.walls(native(position.flatten()), fan.in_arena(native(heading.flatten()))) / 3
        for discs, radius in (
            (readings["obstacles"], env.scenario.arena.obstacle_radius),
            (mates, env.fleets[BLUE].largest),
        ):
            if discs.shape[2]:
                columns = native(discs.flatten(0, 1)).swapaxes(0, 2)
                near = fan.discs(columns[0] + 1j * columns[1], radius, columns[-1] > 0)
                nearness = array_namespace(near).maximum(nearness, near)
        blocked = (1 - fan.free(nearness) / native(to_aim.abs().flatten().clamp(0.1, 0.6))).clip(0, 1)
        score = fan.along(native(wish)) - 2 * blocked - 0.02 * fan.turn
        return tensor(fan.drive(score)).unflatten(0, (env.worlds, -1))


def _mirrored(values: Tensor, bound: float) -> Tensor:
    return 2 * values.clamp(-bound, bound) - values
