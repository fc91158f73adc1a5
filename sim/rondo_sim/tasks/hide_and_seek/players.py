"""The scripted teams. They steer round what their lidars see."""

import torch
from torch import Tensor

from rondo_core.robot.spec import Robot
from rondo_core.rules import BLUE, RED
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.approach import Approach
from rondo_sim.tasks.hide_and_seek.staleness import CELLS, cell_centres, nearness_to, searched
from rondo_sim.tasks.style import Style, Trait
from rondo_sim.world.world import pairs

CHASE_SECONDS = Trait(4.0, 1.0, 8.0)
"""For how long seekers make for where a hider was last seen."""
FLIGHT_SECONDS = Trait(3.0, 0.5, 10.0)
"""For how long a hider drives on once it sees no seeker."""
LEAD = 1.0
"""Seekers aim where a hider will be in so many seconds."""


class ScriptedSeekers:
    """Each sweeps the stale ground that is nearest. What one sees all know at once, and they converge on it."""

    def __init__(self, world: SensedWorld, robot: Robot, style: Style, sight: float) -> None:
        self._world, self._sight, self._approach = world, sight, Approach(world, BLUE, robot)
        self._chase, self._cells = style.values(CHASE_SECONDS), cell_centres(world.size)
        self._searched = torch.zeros(world.worlds, CELLS, device=world.device)
        self._since, self._quarry = self._searched[:, :1] + torch.inf, 0j * self._searched[:, :1]

    def act(self) -> Tensor:
        world, readings, fresh = self._world, self._world.readings(BLUE), self._world.fresh[:, None]
        poses = world.believed_poses(BLUE)
        position, heading = (each[:, world.teams[BLUE]] for each in (poses.position, poses.heading))
        nearness = nearness_to(self._cells, pairs(position), self._sight)
        self._searched = searched(self._searched * ~fresh, nearness, world.period)
        offsets = torch.complex(*self._cells.unbind(-1))[:, None] - position[..., None]
        distance = offsets.abs()
        cost = 2 * distance - distance.amin(1, keepdim=True) + 4 * self._sight * self._searched[:, None]
        stale = offsets.gather(2, cost.argmin(2, keepdim=True))[..., 0]

        x, y, vx, vy, present = readings["opponents"][:, :, 0].unbind(-1)
        seen, witness = present.max(1, keepdim=True)
        ahead = (position + heading * torch.complex(x + LEAD * vx, y + LEAD * vy)).gather(1, witness)
        self._quarry = torch.where(seen > 0, ahead, self._quarry)
        self._since = torch.where(seen > 0, 0.0, torch.where(fresh, torch.inf, self._since + world.period))
        aim = torch.where(self._since < self._chase, self._quarry - position, stale) * heading.conj()
        return self._approach.commands(readings, aim.sgn(), aim.abs())


class ScriptedHiders:
    """Each stands still until it sees a seeker, and then flees from those that it has seen."""

    def __init__(self, world: SensedWorld, robot: Robot, style: Style) -> None:
        self._world, self._approach, self._flight = world, Approach(world, RED, robot), style.values(FLIGHT_SECONDS)
        self._since = torch.full((world.worlds, world.scenario.teams[RED]), torch.inf, device=world.device)
        self._away = torch.zeros_like(self._since, dtype=torch.complex64)

    def act(self) -> Tensor:
        world, readings = self._world, self._world.readings(RED)
        heading = world.believed_poses(RED).heading[:, world.teams[RED]]
        x, y, _, _, present = readings["opponents"].unbind(-1)
        away, seen = -(torch.complex(x, y) / (x * x + y * y + 1e-3)).sum(-1).sgn() * heading, present.amax(-1) > 0
        self._away = torch.where(seen, away, self._away)
        since = torch.where(world.fresh[:, None], torch.inf, self._since + world.period)
        self._since = torch.where(seen, 0.0, since)
        commands = self._approach.commands(readings, self._away * heading.conj(), torch.ones_like(since))
        return commands * (self._since < self._flight)[..., None]
