"""Random starting layouts, drawn on a jittered grid so that nothing overlaps and nothing is drawn twice."""

import math

import torch
from torch import Tensor
from torch.nn.functional import max_pool2d

from rondo_core.errors import RondoError
from rondo_core.rules import BLUE, RED
from rondo_sim.common.arrays import uniform
from rondo_sim.config.world import WorldConfig
from rondo_sim.world.state import Layout

GAP = 0.15
"""The least free space between two things at the start, in metres."""
MOST_CELLS, MOST_CELLS_EACH = 10_000, 16
"""A grid has no more cells than the first, or than the second for each thing on it. Every world draws for each."""


def robot_radius(scenario: WorldConfig, clearance: float = 0.0) -> float:
    """What each robot is given, so that no two centres begin within `clearance`."""
    largest = max(robot.radius for team in (BLUE, RED) for robot in scenario.kit(team))
    return max(largest, (clearance - GAP) / 2)


def coarsened(nx: int, ny: int, things: int) -> tuple[int, int]:
    """Fewer and larger cells, where there are far more than `things` need. A thing may stand anywhere in its cell."""
    most = max(MOST_CELLS, MOST_CELLS_EACH * things)
    if nx * ny <= most:
        return nx, ny
    across = min(nx, ny, math.isqrt(most))
    return (most // across, across) if nx >= ny else (across, most // across)


def grid(scenario: WorldConfig, clearance: float = 0.0) -> tuple[int, int]:
    """The number of cells along x and along y. It refuses an arena that has too few."""
    arena, robots = scenario.arena, sum(scenario.teams)
    inner = arena.obstacles + len(arena.objects)
    radii = robot_radius(scenario, clearance), arena.obstacle_radius, *(each.reach for each in arena.objects)
    pitch = 2 * (max(radii) + GAP)
    nx, ny = (int(side / pitch + 1e-6) for side in arena.size)
    if robots + inner > nx * ny or inner > max(nx - 2, 0) * max(ny - 2, 0):
        cells = max(math.sqrt(robots + inner), math.sqrt(inner) + 2)
        side = math.ceil(math.ceil(cells) * pitch * 10) / 10
        mend = f"arena.size to at least [{side}, {side}]"
        if scenario.density:
            mend = f"density.area to at least {math.ceil(100 * side**2 / robots) / 100}"
        things = f"{arena.obstacles} obstacles" + " and the objects" * bool(arena.objects)
        raise RondoError(
            f"teams {list(scenario.teams)} and {things} do not fit in arena.size {list(arena.size)}; set {mend}"
        )
    return coarsened(nx, ny, robots + inner)


class Placement:
    """Obstacles and objects keep off the walls and, where there is room, blue starts a free cell away from red."""

    def __init__(self, scenario: WorldConfig, generator: torch.Generator, clearance: float = 0.0) -> None:
        arena, self._generator, self._teams = scenario.arena, generator, scenario.teams
        self._obstacles, self._radii = arena.obstacles, (robot_radius(scenario, clearance), arena.obstacle_radius)
        self._objects = arena.objects
        self._shape = nx, ny = grid(scenario, clearance)
        self._cell = (arena.size[0] / nx, arena.size[1] / ny)
        x, y = (torch.arange(n, device=generator.device) - (n - 1) / 2 for n in self._shape)
        self._centres = (x[:, None] * self._cell[0] + 1j * y * self._cell[1]).flatten()
        self._rim = ((x.abs() == x.max())[:, None] | (y.abs() == y.max())).flatten()

    def draw(self, worlds: int) -> Layout:
        blues, reds = self._teams
        taken = torch.zeros(worlds, len(self._centres), device=self._generator.device)

        def choose(count: int, unwanted: Tensor | float) -> Tensor:
            cells = (self._uniform(*taken.shape) / 2 - 2 * unwanted - 4 * taken).topk(count).indices
            taken.scatter_(1, cells, 1.0)
            return cells

        obstacles = choose(self._obstacles, self._rim.float())
        objects = [self._jittered(choose(1, self._rim.float()), each.reach) for each in self._objects]
        red = choose(reds, 0.0)
        around_red = max_pool2d(torch.zeros_like(taken).scatter_(1, red, 1.0).view(-1, 1, *self._shape), 3, 1, 1)
        robots = torch.cat([choose(blues, around_red.flatten(1)), red], 1)
        position = torch.cat([self._jittered(robots, self._radii[0]), *objects], 1)
        return Layout(
            position=position,
            heading=torch.exp(1j * math.pi * self._uniform(*position.shape)),
            obstacles=self._jittered(obstacles, self._radii[1]),
            velocity=torch.zeros_like(position),
        )

    def _jittered(self, cells: Tensor, radius: float) -> Tensor:
        x, y = (self._uniform(*cells.shape) * ((side - GAP) / 2 - radius) for side in self._cell)
        return self._centres[cells] + torch.complex(x, y)

    def _uniform(self, *shape: int) -> Tensor:
        return 2 * uniform(self._generator, *shape) - 1
