"""Where a robot can be on a floor plan, on a grid of cells, and the spots at which it may begin and end."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from rondo_core.errors import RondoError

# These are in radii of the robot.
CELL = 0.95
PASSABLE = 1.3
"""The clearance with which a route may pass a cell."""
STANDING, ROOMY = 2.0, 3.0
"""The least clearance of a spot, and that of a good one."""
HALL = 6.5
"""A good spot is also within a free disc of this radius, so that a robot which parks there plugs no passage."""
APART = 5.7
"""Between spots, so that a robot can pass between two that are parked."""
MOST_CELLS = 25_000_000


@dataclass(frozen=True)
class Grid:
    """Square cells, `[x, y]`."""

    first: complex
    """The centre of the first."""
    cell: float
    shape: tuple[int, int]

    @staticmethod
    def over(size: tuple[float, float], radius: float) -> "Grid":
        cell = CELL * radius
        columns, rows = (int(side / cell) + 1 for side in size)
        if columns * rows > MOST_CELLS:
            raise RondoError(
                f"an arena of {size[0]:g} × {size[1]:g} m is too large for this robot to navigate; "
                f"the limit is {MOST_CELLS * cell**2:,.0f} m²"
            )
        return Grid(-cell * complex(columns - 1, rows - 1) / 2, cell, (columns, rows))

    @property
    def axes(self) -> tuple[np.ndarray, np.ndarray]:
        """The x of each column, and the y of each row."""
        columns, rows = (self.cell * np.arange(count) for count in self.shape)
        return self.first.real + columns, self.first.imag + rows


class FreeSpace:
    """That of one floor plan, for a round robot. It is the largest region within which the robot can get anywhere."""

    def __init__(self, grid: Grid, size: tuple[float, float], walls: np.ndarray, radius: float) -> None:
        """`walls` are rows of `FloorPlans.table`."""
        self._grid, self._radius = grid, radius
        self._clearance = _clearance(grid, size, walls[walls[:, 2] > 0], HALL * radius + grid.cell)
        self.passable = self._clearance >= PASSABLE * radius
        regions, _ = ndimage.label(self.passable)
        self._region = self.passable & (regions == np.bincount(regions[self.passable], minlength=1).argmax())

    def spots(self, most: int, rng: np.random.Generator, room: float = STANDING) -> tuple[np.ndarray, np.ndarray]:
        """Up to so many places x + iy, by Poisson disc sampling, and the mask of the good ones. Those come first.

        Each is `room` radii clear of the walls, and of the like room round the others.
        """
        grid, clearance, radius = self._grid, self._clearance, self._radius
        halls = clearance >= HALL * radius
        good = (clearance >= ROOMY * radius) & halls.any()
        good &= grid.cell * ndimage.distance_transform_edt(~halls) <= (HALL - ROOMY / 2) * radius
        cells = np.argwhere(self._region & (clearance >= room * radius))
        cells = cells[np.argsort(rng.random(len(cells)) - good[*cells.T])]
        reach = int(apart := max(APART, 2 * room) / CELL)
        disc = np.hypot(*np.ogrid[-reach : reach + 1, -reach : reach + 1]) < apart
        taken = np.zeros(np.add(grid.shape, 2 * reach), bool)
        chosen: list[tuple[int, int]] = []
        for x, y in map(np.ndarray.tolist, cells):
            if len(chosen) == most:
                break
            if not taken[x + reach, y + reach]:
                taken[x : x + len(disc), y : y + len(disc)] |= disc
                chosen.append((x, y))
        x, y = np.array(chosen, int).reshape(-1, 2).T
        return grid.first + grid.cell * (x + 1j * y), good[x, y]


def _clearance(grid: Grid, size: tuple[float, float], walls: np.ndarray, most: float) -> np.ndarray:
    """From each cell's centre to the nearest wall, up to `most`."""
    xs, ys = grid.axes
    clearance = np.minimum(size[0] / 2 - abs(xs)[:, None], size[1] / 2 - abs(ys)).clip(max=most)
    for x, y, length, width in walls:
        columns = slice(*np.searchsorted(xs, [x - length - most, x + length + most]))
        rows = slice(*np.searchsorted(ys, [y - width - most, y + width + most]))
        beyond = (abs(xs[columns] - x) - length).clip(min=0)[:, None], (abs(ys[rows] - y) - width).clip(min=0)
        clearance[columns, rows] = np.minimum(clearance[columns, rows], np.hypot(*beyond))
    return clearance
