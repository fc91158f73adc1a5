"""`walk` on terrain: where episodes begin, the curriculum of levels, and what the teacher sees of the ground."""

import torch
from torch import Tensor

from rondo_core.terrain import Terrain
from rondo_sim.common.arrays import uniform
from rondo_sim.sensors.sensed_world import SensedWorld
from rondo_sim.tasks.task import Figures
from rondo_sim.world.embodiments.legged import Legged
from rondo_sim.world.state import State

CROSSING_SHARE = 0.6
"""Of episodes, that begin with a crossing: straight ahead from the middle of a tile until it is left."""
CROSSING_PACES = (0.4, 0.8)
PATIENCE = 1.5
"""A crossing has failed after this many times as long as the way to a corner should take."""
REVISIT = 0.3
"""The chance that a world which has crossed the hardest level goes back to any."""
SCAN_WIDTH = 5
SCAN = [complex(x, y - SCAN_WIDTH // 2) / 2 for x in range(-2, 5) for y in range(SCAN_WIDTH)]
"""Where the teacher is told the ground's height, in heights of the stance from the trunk."""


class Course:
    """In training a world moves up a level with each crossing, and down with each failure. Else all are at the top."""

    def __init__(self, world: SensedWorld, body: Legged, terrain: Terrain) -> None:
        self._world, self._body, self._terrain = world, body, terrain
        zeros = torch.zeros(world.worlds, device=world.device)
        self._level = zeros + (0 if world.rewarded else terrain.levels - 1)
        self._scan = body.legs.height * torch.tensor(SCAN, device=world.device)
        self._middle, self._seconds_left, self.pace = zeros + 0j, zeros, zeros
        """Forwards, in the worlds that are crossing, and else 0."""

    def starts(self) -> Tensor:
        """`[world, 1]`"""
        terrain, rows = self._terrain, len(self._terrain.kinds)
        row = (uniform(self._world.generator, self._world.worlds) * rows).floor()
        return terrain.tile * torch.complex(self._level + (1 - terrain.levels) / 2, row + (1 - rows) / 2)[:, None]

    def step(self, state: State, fallen: Tensor) -> None:
        world, terrain, place = self._world, self._terrain, state.position[:, 0]
        chance, pace, revisit, anywhere = uniform(world.generator, 4, world.worlds).unbind()
        self._middle = torch.where(world.fresh, place, self._middle)
        way, crossing = place - self._middle, (self.pace > 0) & ~world.fresh
        self._crossed = crossing & ~fallen & (torch.maximum(way.real.abs(), way.imag.abs()) > terrain.tile / 2)
        self._over = self._crossed | (crossing & (fallen | (self._seconds_left < world.period * 1.5)))
        if world.rewarded:
            level = self._level + 2 * self._crossed - 1 * self._over
            beyond = (level >= terrain.levels) & (revisit < REVISIT)
            self._level = torch.where(beyond, (anywhere * terrain.levels).floor(), level.clamp(0, terrain.levels - 1))
        pace = CROSSING_PACES[0] + pace * (CROSSING_PACES[1] - CROSSING_PACES[0])
        seconds = PATIENCE * terrain.tile / 2**0.5 / (pace * self._body.legs.max_speed)
        seconds = seconds.clamp(max=world.scenario.game.seconds)
        self.pace = torch.where(world.fresh, pace * (chance < CROSSING_SHARE), self.pace * ~self._over)
        self._seconds_left = torch.where(world.fresh, seconds, self._seconds_left - world.period)

    def heights(self, state: State) -> Tensor:
        """`[world, 1, place]`: the ground at `SCAN` over that under the trunk, in heights of the stance."""
        assert self._body.ground
        heights = self._body.ground.height(torch.view_as_real(state.position + state.heading * self._scan))
        return (heights - heights[:, SCAN.index(0), None])[:, None] / self._body.legs.height

    def figures(self) -> Figures:
        kinds = self._terrain.kinds
        row = (self._middle.imag / self._terrain.tile + (len(kinds) - 1) / 2).round()
        rows = {kind: sum(row == at for at, each in enumerate(kinds) if each == kind) for kind in kinds}
        return {f"crossed_{kind}": (self._crossed, self._over & (own > 0)) for kind, own in rows.items()}
