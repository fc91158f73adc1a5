"""The length of the shortest route from anywhere to each robot's goal, by fast sweeping on a grid."""

import psutil
import torch
import warp as wp
from torch import Tensor

from rondo_core.errors import RondoError
from rondo_sim.common.kernels import Kernel
from rondo_sim.tasks.free_space import Grid

NO_ROUTE = 1e6
SETTLED = 0.02
"""Sweeps end once no length falls by this many cells."""
PROBES, PROBE_CELLS = 16, 1.5
"""The way on is the best of so many directions, each tried that far."""


class Routes:
    """It knows the walls and the obstacles, and not the other robots."""

    def __init__(self, grid: Grid, passable: Tensor, shape: torch.Size, obstacle_clearance: float) -> None:
        """`passable` is `[world or 1, x, y]`, and `shape` that of the robots."""
        size = 4 * shape.numel() * passable[0].numel()
        if size > psutil.virtual_memory().total / 3:
            raise RondoError(
                f"the routes of {shape.numel():,} robots in this arena would take {size / 1e9:,.1f} GB, over a third "
                "of this machine's memory; use fewer worlds or episodes, or a smaller map"
            )
        self._frame = wp.vec3(grid.first.real, grid.first.imag, grid.cell)
        self._passable, self._clearance = passable, obstacle_clearance
        self._lengths = torch.empty(*shape, *grid.shape, device=passable.device)
        self._plan = Kernel(_plan, shape.numel(), passable.device, nanoseconds=100)
        self._follow = Kernel(_follow, shape.numel(), passable.device, nanoseconds=400)

    def plan(self, robots: Tensor, goals: Tensor, obstacles: Tensor) -> None:
        """Anew, for the robots of a mask."""
        self._plan(self._frame, self._passable, robots, goals, obstacles, self._clearance, self._lengths)

    def follow(self, places: Tensor, goals: Tensor) -> tuple[Tensor, Tensor]:
        """The length that is left from each robot's place, and the way on as a unit vector."""
        return self._look_up(places, goals, PROBES)

    def lengths(self, places: Tensor, goals: Tensor) -> Tensor:
        return self._look_up(places, goals, 0)[0]

    def _look_up(self, places: Tensor, goals: Tensor, probes: int) -> tuple[Tensor, Tensor]:
        left, way = torch.empty(places.shape, device=places.device), places.new_empty(places.shape)
        self._follow(self._frame, probes, self._lengths, places, goals, left, way)
        return left, way


@wp.func
def _in_cells(frame: wp.vec3, place: wp.vec2) -> wp.vec2:
    return (place - wp.vec2(frame[0], frame[1])) / frame[2]


@wp.func
def _sweep(lengths: wp.array2d(dtype=float), backwards: int, downwards: int) -> float:
    """One pass of the upwind update for the eikonal equation. It returns the largest fall."""
    largest, columns, rows = float(0.0), lengths.shape[0], lengths.shape[1]
    for column in range(1, columns - 1):
        x = wp.where(backwards != 0, columns - 1 - column, column)
        for row in range(1, rows - 1):
            y = wp.where(downwards != 0, rows - 1 - row, row)
            old = lengths[x, y]
            a, b = wp.min(lengths[x - 1, y], lengths[x + 1, y]), wp.min(lengths[x, y - 1], lengths[x, y + 1])
            if old <= NO_ROUTE and wp.min(a, b) + 0.7 < old:
                new = wp.min(a, b) + 1.0
                if wp.abs(a - b) < 1.0:
                    new = (a + b + wp.sqrt(2.0 - (a - b) * (a - b))) / 2.0
                if new < old:
                    lengths[x, y] = new
                    largest = wp.max(largest, old - new)
    return largest


@wp.kernel
def _plan(
    first: int,
    frame: wp.vec3,
    passable: wp.array3d(dtype=wp.bool),
    wanted: wp.array2d(dtype=wp.bool),
    goals: wp.array2d(dtype=wp.vec2),
    obstacles: wp.array2d(dtype=wp.vec2),
    clearance: float,
    all_lengths: wp.array4d(dtype=float),
) -> None:
    """Lengths are in cells. One that cannot be passed has more than `NO_ROUTE`."""
    world, robot = (first + wp.tid()) // goals.shape[1], (first + wp.tid()) % goals.shape[1]
    if not wanted[world, robot]:
        return
    lengths, free, goal = all_lengths[world, robot], passable[world % passable.shape[0]], goals[world, robot]
    for x in range(lengths.shape[0]):
        for y in range(lengths.shape[1]):
            straight = wp.length(wp.vec2(float(x), float(y)) - _in_cells(frame, goal))
            lengths[x, y] = wp.where(free[x, y], wp.where(straight < 2.0, straight, NO_ROUTE), 2.0 * NO_ROUTE)
    reach = clearance / frame[2]
    for obstacle in range(obstacles.shape[1]):
        centre = _in_cells(frame, obstacles[world, obstacle])
        for x in range(wp.max(int(centre[0] - reach), 0), wp.min(int(centre[0] + reach) + 1, lengths.shape[0])):
            for y in range(wp.max(int(centre[1] - reach), 0), wp.min(int(centre[1] + reach) + 1, lengths.shape[1])):
                if wp.length(wp.vec2(float(x), float(y)) - centre) < reach:
                    lengths[x, y] = 2.0 * NO_ROUTE
    passes = int(0)
    quiet = int(0)
    while quiet < 2:
        quiet = wp.where(_sweep(lengths, passes & 1, passes & 2) < SETTLED and passes > 1, quiet + 1, 0)
        passes += 1


@wp.func
def _length(lengths: wp.array2d(dtype=float), place: wp.vec2) -> float:
    """Between four cells. Beside one that has no route, it is by way of the best of the others."""
    x, y = wp.clamp(int(place[0]), 0, lengths.shape[0] - 2), wp.clamp(int(place[1]), 0, lengths.shape[1] - 2)
    blend, worst, best = float(0.0), float(0.0), float(NO_ROUTE)
    for corner in range(4):
        offset = wp.abs(place - wp.vec2(float(x + corner // 2), float(y + corner % 2)))
        length = lengths[x + corner // 2, y + corner % 2]
        blend += length * (1.0 - offset[0]) * (1.0 - offset[1])
        worst = wp.max(worst, length)
        best = wp.min(best, length + wp.length(offset))
    return wp.where(worst < NO_ROUTE, blend, best)


@wp.kernel
def _follow(
    first: int,
    frame: wp.vec3,
    probes: int,
    all_lengths: wp.array4d(dtype=float),
    places: wp.array2d(dtype=wp.vec2),
    goals: wp.array2d(dtype=wp.vec2),
    left: wp.array2d(dtype=float),
    ways: wp.array2d(dtype=wp.vec2),
) -> None:
    """Where there is no route, it is the straight line."""
    world, robot = (first + wp.tid()) // places.shape[1], (first + wp.tid()) % places.shape[1]
    lengths, straight = all_lengths[world, robot], goals[world, robot] - places[world, robot]
    place, way, best = _in_cells(frame, places[world, robot]), wp.normalize(straight), float(NO_ROUTE)
    length, probe = _length(lengths, place), wp.normalize(straight)
    cosine, sine = wp.cos(wp.tau / float(PROBES)), wp.sin(wp.tau / float(PROBES))
    for _probe in range(wp.where(wp.length(straight) > 2.0 * frame[2], probes, 0)):
        further = _length(lengths, place + PROBE_CELLS * probe)
        if further < best:
            best = further
            way = probe
        probe = wp.vec2(probe[0] * cosine - probe[1] * sine, probe[0] * sine + probe[1] * cosine)
    length = wp.where(length < NO_ROUTE, length, best + PROBE_CELLS)
    left[world, robot] = wp.where(length < NO_ROUTE, length * frame[2], wp.length(straight))
    ways[world, robot] = way
