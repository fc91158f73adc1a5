"""The scripted pursuers. They have what motion capture tells a student, and nothing more."""

import torch
from torch import Tensor

from rondo_core.games.pursuit import PursuitRules
from rondo_core.robot.spec import Robot
from rondo_core.rules import BLUE
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.approach import Approach, pose
from rondo_sim.tasks.style import Style, Trait

LEAD = Trait(2.0, 0.0, 4.0)
"""The furthest ahead that the evader is predicted, in seconds."""
SPREAD = Trait(1.5, 0.5, 2.5)
"""Teammates nearer than this, in metres, push each other's course apart."""


class ScriptedPursuers:
    """Each aims where the nearest evader will be, comes in from its own side, and searches when it loses sight."""

    def __init__(self, env: SensedWorld, robot: Robot, style: Style) -> None:
        assert isinstance(env.scenario.game, PursuitRules)
        self._env, self._robot, self._capture_radius = env, robot, env.scenario.game.capture_radius
        self._lead, self._spread = style.values(LEAD, SPREAD).split(1, 1)
        self._approach = Approach(env, BLUE, robot)
        self._aim = torch.zeros(env.worlds, env.scenario.teams[BLUE], dtype=torch.complex64, device=env.device)

    def act(self) -> Tensor:
        env, readings = self._env, self._env.tracked(BLUE)
        (position, heading), evader, mates = pose(readings), readings["opponents"][:, :, 0], readings["teammates"]

        offset, velocity = (
            torch.complex(evader[..., 0], evader[..., 1]),
            torch.complex(evader[..., 2], evader[..., 3]),
        )
        lead = ((offset.abs() - self._capture_radius) / self._robot.drive.max_speed).clamp(min=0).minimum(self._lead)
        ahead = position + (offset + lead * velocity) * heading
        x, y = (env.size / 2 - self._robot.radius).split(1, 1)
        ahead = torch.complex(ahead.real.clamp(-x, x), ahead.imag.clamp(-y, y))
        # Out of sight, it goes to where the evader was heading, and from there on round the arena's centre.
        new, reach = env.newcomers[:, env.teams[BLUE]], env.scenario.senses.range
        wide = x.minimum(y) > reach  # From the centre it would see little of this arena, so it sweeps its own part.
        first, onwards = position * wide, position + reach * heading
        onwards = torch.complex(_mirrored(onwards.real, x), _mirrored(onwards.imag, y))
        onwards = torch.where(wide, onwards, 0.5j * x.minimum(y) * position.sgn())
        aim = torch.where(new, first, self._aim)
        aim = torch.where((aim - position).abs() < 0.4, onwards, aim)
        self._aim = torch.where(evader[..., 4] > 0, ahead, aim)

        to_aim = (self._aim - position) * heading.conj()
        to_mates = torch.complex(mates[..., 0], mates[..., 1])
        crowding = (to_mates.sgn() * (1 - to_mates.abs() / self._spread[..., None]).clamp(min=0)).sum(-1)
        wish = (to_aim.sgn() - crowding * to_aim.abs().clamp(max=1)).sgn()
        return self._approach.commands(readings, wish, to_aim.abs())


def _mirrored(values: Tensor, bound: Tensor) -> Tensor:
    return 2 * values.clamp(-bound, bound) - values
