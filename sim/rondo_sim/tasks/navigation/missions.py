"""Where robots begin, and where their goals are."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from rondo_core.errors import RondoError
from rondo_core.games.navigation import LayoutName
from rondo_sim.common.arrays import uniform
from rondo_sim.common.neighbours import nearest
from rondo_sim.tasks.free_space import APART, FreeSpace
from rondo_sim.tasks.navigation.layouts import CROSSINGS
from rondo_sim.world.state import Layout, State
from rondo_sim.world.world import World

SPOTS_EACH, SPARE_SPOTS = 4, 64
RIM, ON_A_RING = 4.5, 3.5
"""In radii of the robot: from a circle to the arena's edge, and the least between neighbours on it."""
DOORSTEP = 8.0
"""Within so many radii of a wall that is to be crossed, a spot is no good."""
HANDOVERS = 4
"""So many times, if a robot's goal is its own start, all hand their goals on to the next."""
NEVER = 100.0
"""The penalty of a spot that is not to be had. A poor one's is 1."""


class Missions:
    """Each world has spots, of which each episode takes some at random. In a `circle` they are on rings."""

    def __init__(
        self, world: World, layouts: Sequence[LayoutName], spaces: Sequence[FreeSpace], rng: np.random.Generator
    ) -> None:
        """`layouts` and `spaces` are each world's, or one for them all."""
        self._world, self._robots, self._radius = world, world.alive.shape[1], world.simulation.fleet.largest
        self._obstacles, table = world.scenario.arena.obstacles, world.simulation.floor_plans.table()
        things = self._robots + self._obstacles
        places = np.zeros((len(spaces), SPOTS_EACH * things + SPARE_SPOTS), complex)
        penalties = np.full(places.shape, NEVER)
        for index, (layout, space) in enumerate(zip(layouts, spaces, strict=True)):
            spots, good = space.spots(places.shape[1], rng)
            if layout == "circle":
                rings = self._rings()
                inside = spots[abs(spots) < abs(rings).min() - APART * self._radius]
                spots = np.concatenate([rings, inside])[: places.shape[1]]
                good = np.arange(len(spots)) < len(rings)
            sides = [len(spots)]
            if layout in CROSSINGS:
                good &= abs(spots.real) > table[index, :, 2].max(initial=0) + DOORSTEP * self._radius
                sides = [2 * int((side * spots.real > 0).sum()) for side in (-1, 1)]
            if min(sides) < things:
                raise self._no_room(min(sides))
            places[index, : len(spots)], penalties[index, : len(spots)] = spots, ~good
        self._places = torch.tensor(places, dtype=torch.complex64, device=world.device)
        self._penalties = world.size.new_tensor(penalties)
        self._taken = 0.5 if self._robots > HANDOVERS else 1.5
        """The penalty of a goal at someone's start. It beats a poor spot, if there are others to hand it to."""
        self._crossing = torch.tensor([[each in CROSSINGS] for each in layouts], device=world.device)
        self._circle = torch.tensor([[each == "circle"] for each in layouts], device=world.device)

    def draws(self, worlds: int) -> Tensor:
        """The random numbers that one choice of spots takes."""
        return uniform(self._world.generator, worlds, self._places.shape[1] + self._robots)

    def starts(self, worlds: int) -> Layout:
        """In a crossing, every other robot begins on each side."""
        rows = self._rows(worlds)
        places, penalties = self._places[rows], self._penalties[rows]
        chosen = self._choose(places, penalties, self._crossing[rows], -1, self.draws(worlds))
        left = (penalties + uniform(self._world.generator, *places.shape)).scatter(1, chosen, 2 * NEVER)
        obstacles = places.gather(1, left.topk(self._obstacles, largest=False).indices)
        position = places.gather(1, chosen)
        heading = torch.exp(2j * math.pi * uniform(self._world.generator, *position.shape))
        return Layout(position, heading, obstacles, velocity=0 * position)

    def goals(self, state: State, draws: Tensor) -> Tensor:
        """`[world, robot]`, for robots that begin as in that state: where there is room, at nobody's start."""
        rows, position = self._rows(self._world.worlds), state.position[:, : self._robots]
        places, apart = self._places[rows], APART * self._radius / 2
        penalties = self._penalties[rows] + (nearest(places, position)[1][..., 0] < apart) * self._taken
        if self._obstacles:
            room = self._world.scenario.arena.obstacle_radius + apart
            penalties = penalties + NEVER / 2 * (nearest(places, state.obstacles)[1][..., 0] < room)
        chosen = self._choose(places, penalties, self._crossing[rows], 1, draws)
        goals = places.gather(1, chosen)
        for _ in range(HANDOVERS):
            goals = torch.where(((goals - position).abs() < apart).any(1, keepdim=True), goals.roll(1, 1), goals)
        return torch.where(self._circle[rows], -position, goals)

    def _rows(self, worlds: int) -> Tensor:
        return torch.arange(worlds, device=self._world.device) % len(self._places)

    def _choose(self, places: Tensor, penalties: Tensor, crossing: Tensor, first_side: int, draws: Tensor) -> Tensor:
        """A spot's index for each robot. In a `crossing`, x has the sign `first_side` for robots 0, 2, 4 and so on."""
        ranks, half = penalties + draws[:, self._robots :] / 4, (self._robots + 1) // 2
        order, shuffled = (draws[:, :count].argsort(1) for count in (self._robots, half))
        anywhere = ranks.topk(self._robots, largest=False).indices.gather(1, order)
        sides = [
            (ranks + NEVER * (side * places.real < 0)).topk(half, largest=False).indices.gather(1, shuffled)
            for side in (first_side, -first_side)
        ]
        return torch.where(crossing, torch.stack(sides, 2).flatten(1)[:, : self._robots], anywhere)

    def _rings(self) -> np.ndarray:
        """A place for each robot, evenly round one circle as large as fits; or if that is too full, round several."""
        radius, rings, left = min(self._world.scenario.arena.size) / 2 - RIM * self._radius, [], self._robots
        while left:
            if radius < APART * self._radius / 2:
                raise self._no_room(self._robots - left)
            count = min(left, int(math.tau * radius / (ON_A_RING * self._radius)))
            rings.append(radius * np.exp(1j * math.tau * np.arange(count) / count))
            radius, left = radius - APART * self._radius, left - count
        return np.concatenate(rings)

    def _no_room(self, most: int) -> RondoError:
        config = self._world.scenario
        mend = "raise density.area" if config.density else "use a larger arena"
        return RondoError(
            f"the arena's free space has room for {most:,} robots and obstacles, and there are "
            f"{self._robots + self._obstacles:,}; lower teams, or {mend}"
        )
