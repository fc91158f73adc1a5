"""Where the seekers, the hiders and the boxes begin."""

import math

import numpy as np
import torch
from torch import Tensor

from rondo_core.errors import RondoError
from rondo_sim.common.arrays import uniform
from rondo_sim.tasks.free_space import STANDING, FreeSpace, Grid
from rondo_sim.tasks.placement import GAP
from rondo_sim.world.state import Layout
from rondo_sim.world.world import World

SPOTS_EACH, SPARE_SPOTS = 4, 64
SETS = 32
"""Of spots, where all worlds have one floor plan."""
TAKEN = 100.0


class Starts:
    """Each world has spots, of which each episode takes some. Where there is room, no seeker begins near a hider."""

    def __init__(self, world: World, sight: float) -> None:
        config, plans = world.scenario, world.simulation.floor_plans.table()
        self._world, self._apart = world, sight + 2 * GAP
        self._counts = *config.teams, len(config.arena.objects)
        radius, rng = world.simulation.fleet.largest, np.random.default_rng([world.generator.initial_seed(), 3])
        grid, reach = (
            Grid.over(config.arena.size, radius),
            max((each.reach for each in config.arena.objects), default=0),
        )
        spaces = [FreeSpace(grid, config.arena.size, walls, radius) for walls in plans]
        spaces *= SETS if len(spaces) == 1 else 1
        self._places = torch.zeros(len(spaces), SPOTS_EACH * sum(self._counts) + SPARE_SPOTS, dtype=torch.complex64)
        self._penalties = torch.full(self._places.shape, TAKEN)
        for places, penalties, space in zip(self._places, self._penalties, spaces, strict=True):
            spots, _ = space.spots(len(places), rng, max(reach / radius, STANDING))
            if len(spots) < sum(self._counts):
                raise RondoError(
                    f"the arena's free space has room for {len(spots):,} robots and boxes, and there are "
                    f"{sum(self._counts):,}; use a larger arena, or fewer walls"
                )
            places[: len(spots)], penalties[: len(spots)] = torch.from_numpy(spots), 0
        self._places, self._penalties = self._places.to(world.device), self._penalties.to(world.device)

    def draw(self, worlds: int) -> Layout:
        generator, (seekers, hiders, boxes) = self._world.generator, self._counts
        rows = torch.arange(worlds, device=self._world.device) % len(self._places)
        places, penalties = self._places[rows], self._penalties[rows]

        def choose(count: int, unwanted: Tensor | float = 0.0) -> Tensor:
            chosen = (penalties + unwanted + uniform(generator, *places.shape)).topk(count, largest=False).indices
            penalties.scatter_(1, chosen, TAKEN)
            return places.gather(1, chosen)

        red = choose(hiders)
        blue = choose(seekers, 1.0 * ((places[..., None] - red[:, None]).abs() < self._apart).any(-1))
        position = torch.cat([blue, red, choose(boxes)], 1)
        heading = torch.exp(2j * math.pi * uniform(generator, *position.shape))
        return Layout(position, heading, obstacles=position[:, :0], velocity=0 * position)
