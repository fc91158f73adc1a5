"""Random starting layouts, drawn on a jittered grid so that nothing overlaps and nothing is drawn twice."""

import math

import torch
from torch import Tensor
from torch.nn.functional import max_pool2d

from rondo_core.errors import RondoError
from rondo_core.rules import BLUE, RED, PursuitRules
from rondo_sim.scenario import Scenario
from rondo_sim.simulation import Layout

GAP = 0.15
"""The least free space between two things at the start, in metres."""
MOST_CELLS, MOST_CELLS_EACH = 10_000, 16
"""A grid has no more cells than the first, or than the second for each thing on it. Every world draws for each."""


def clearance(scenario: Scenario) -> float:
    """The radius that each robot is given, so that no evader begins captured."""
    largest = max(robot.radius for team in (BLUE, RED) for robot in scenario.kit(team))
    reach = scenario.game.capture_radius if isinstance(scenario.game, PursuitRules) else 0
    return max(largest, (reach - GAP) / 2)


def coarsened(nx: int, ny: int, things: int) -> tuple[int, int]:
    """Fewer and larger cells, where there are far more than `things` need. A thing may stand anywhere in its cell."""
    most = max(MOST_CELLS, MOST_CELLS_EACH * things)
    if nx * ny <= most:
        return nx, ny
    across = min(nx, ny, math.isqrt(most))
    return (most // across, across) if nx >= ny else (across, most // across)


def grid(scenario: Scenario) -> tuple[int, int]:
    """The number of cells along x and along y. It refuses an arena that has too few."""
    arena, robots = scenario.arena, sum(scenario.teams)
    pitch = 2 * (max(clearance(scenario), arena.obstacle_radius) + GAP)
    nx, ny = (int(side / pitch + 1e-6) for side in arena.size)
    if robots + arena.obstacles > nx * ny or arena.obstacles > max(nx - 2, 0) * max(ny - 2, 0):
        cells = max(math.sqrt(robots + arena.obstacles), math.sqrt(arena.obstacles) + 2)
        side = math.ceil(math.ceil(cells) * pitch * 10) / 10
        mend = f"arena.size to at least [{side}, {side}]"
        if scenario.density:
            mend = f"density.area to at least {math.ceil(100 * side**2 / robots) / 100}"
        raise RondoError(
            f"teams {list(scenario.teams)} and {arena.obstacles} obstacles do not fit in arena.size "
            f"{list(arena.size)}; set {mend}"
        )
    return coarsened(nx, ny, robots + arena.obstacles)


class Placement:
    """Obstacles keep off the walls and, where there is room, blue starts a free cell away from red."""

    def __init__(self, scenario: Scenario, generator: torch.Generator) -> None:
        arena, self._generator, self._teams = scenario.arena, generator, scenario.teams
        self._obstacles, self._radii = arena.obstacles, (clearance(scenario), arena.obstacle_radius)
        self._shape = nx, ny = grid(scenario)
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
        red = choose(reds, 0.0)
        around_red = max_pool2d(torch.zeros_like(taken).scatter_(1, red, 1.0).view(-1, 1, *self._shape), 3, 1, 1)
        robots = torch.cat([choose(blues, around_red.flatten(1)), red], 1)
        position = self._jittered(robots, self._radii[0])
        return Layout(
            position=position,
            heading=torch.exp(1j * math.pi * self._uniform(*robots.shape)),
            obstacles=self._jittered(obstacles, self._radii[1]),
            velocity=torch.zeros_like(position),
        )

    def _jittered(self, cells: Tensor, radius: float) -> Tensor:
        x, y = (self._uniform(*cells.shape) * ((side - GAP) / 2 - radius) for side in self._cell)
        return self._centres[cells] + torch.complex(x, y)

    def _uniform(self, *shape: int) -> Tensor:
        return 2 * torch.rand(shape, generator=self._generator, device=self._generator.device) - 1
