"""What is near each robot: its neighbours, and how much room it has."""

from dataclasses import dataclass

import torch
from torch import Tensor

from rondo_sim.common.neighbours import gather, nearest
from rondo_sim.common.walls import to_walls
from rondo_sim.tasks.task import TOUCHING
from rondo_sim.world.world import World

NEIGHBOURS, NEIGHBOURHOOD = 4, 10.0
"""A robot's neighbours are so many of the nearest, within so many of its radii."""
ELBOW_ROOM = 2.0
"""In radii of the robot."""


@dataclass(frozen=True)
class Crowd:
    """Tensors are `[world, robot, ...]`."""

    neighbours: Tensor
    """Their indices, or -1."""
    gaps: Tensor
    """To the nearest fixed thing, and then to each neighbour, in metres."""
    radius: float

    @staticmethod
    def of(world: World) -> "Crowd":
        state, radius, there = world.state, world.simulation.fleet.largest, world.alive | world.broken
        others, apart = nearest(state.position, state.position, there, NEIGHBOURS + 1, NEIGHBOURHOOD * radius)
        fixed = to_walls(state.position, world.simulation.walls, world.size)[..., None]
        if state.obstacles.shape[1]:
            fixed = fixed.minimum(nearest(state.position, state.obstacles)[1] - world.scenario.arena.obstacle_radius)
        return Crowd(others[..., 1:], torch.cat([fixed - radius, apart[..., 1:] - 2 * radius], -1), radius)

    @property
    def touching(self) -> Tensor:
        return self.gaps.amin(-1) < TOUCHING

    @property
    def pressure(self) -> Tensor:
        """1 for each thing that a robot touches, and less and less for those within its elbow room."""
        return (1 - self.gaps / (ELBOW_ROOM * self.radius)).clamp(0, 1).square().sum(-1)

    def mean(self, values: Tensor) -> Tensor:
        """Over each robot's neighbours. One that it lacks counts as 0."""
        return (gather(values, self.neighbours) * (self.neighbours >= 0)).sum(-1) / NEIGHBOURS
