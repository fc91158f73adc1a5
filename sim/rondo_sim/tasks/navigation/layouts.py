"""Floor plans that are drawn at random. Their proportions follow from the arena and from the width of a door."""

from collections.abc import Callable
from itertools import pairwise, product

import numpy as np

from rondo_core.arena import Wall
from rondo_core.games.navigation import LayoutName

Size = tuple[float, float]
Openings = tuple[float, float]
CROSSINGS: tuple[LayoutName, ...] = ("doorway", "corridor")
"""A wall across the middle parts these in two, and every robot's goal is on the other side."""
# These are in units of the least opening.
THICKNESS = 0.2
DOOR_SPACING = 8.0
LONGEST_CORRIDOR, CORRIDOR_WIDTH = 5.0, 4 / 3
ROOM = 5.0
BOX_SIDES, FLOOR_FOR_A_BOX = (0.25, 1.6), 7.0


def _doorway(size: Size, openings: Openings, rng: np.random.Generator) -> list[Wall]:
    return _divide(size, openings, rng, THICKNESS * openings[0], widening=1.0)


def _corridor(size: Size, openings: Openings, rng: np.random.Generator) -> list[Wall]:
    return _divide(size, openings, rng, min(size[0] / 4, LONGEST_CORRIDOR * openings[0]), CORRIDOR_WIDTH)


def _divide(size: Size, openings: Openings, rng: np.random.Generator, thickness: float, widening: float) -> list[Wall]:
    """A wall along the y axis, with a way through it in each equal stretch."""
    ways = max(1, int(size[1] / openings[0] / DOOR_SPACING + rng.random()))
    ends = np.linspace(-size[1] / 2, size[1] / 2, ways + 1)
    pieces = _with_doors(ends, widening * np.array(openings), rng)
    return [(0.0, middle, thickness, length) for middle, length in pieces]


def _rooms(size: Size, openings: Openings, rng: np.random.Generator) -> list[Wall]:
    """A grid of them, with a door between any two neighbours."""
    xs, ys = (np.linspace(-side / 2, side / 2, max(2, round(side / openings[0] / ROOM)) + 1) for side in size)
    thickness, widths = THICKNESS * openings[0], np.array(openings)
    walls = [(x, y, thickness, length) for x in xs[1:-1] for y, length in _with_doors(ys, widths, rng)]
    return walls + [(x, y, length, thickness) for y in ys[1:-1] for x, length in _with_doors(xs, widths, rng)]


def _with_doors(ends: np.ndarray, widths: np.ndarray, rng: np.random.Generator) -> list[tuple[float, float]]:
    """The middles and the lengths of a wall's pieces, with a door somewhere in each stretch."""
    edges = [ends[0]]
    for first, last in pairwise(ends):
        width = min(rng.uniform(*widths), last - first)
        low = first + (last - first - width) * rng.uniform(0.1, 0.9)
        edges += [low, low + width]
    pieces = np.reshape([*edges, ends[-1]], (-1, 2))
    return [((low + high) / 2, high - low) for low, high in pieces if high - low > 1e-3]


def _clutter(size: Size, openings: Openings, rng: np.random.Generator) -> list[Wall]:
    """Boxes, each at least an opening from the others and from the walls."""
    gap, boxes = openings[0], np.zeros((0, 4))
    wanted = round(size[0] * size[1] / gap**2 / FLOOR_FOR_A_BOX)
    for _ in product(range(wanted), range(10)):
        sides = gap * rng.uniform(*BOX_SIDES, 2)
        room = np.divide(size, 2) - gap - sides / 2
        place = room * rng.uniform(-1, 1, 2)
        apart = (abs(boxes[:, :2] - place) - (boxes[:, 2:] + sides) / 2).clip(min=0)
        if len(boxes) < wanted and room.min() > 0 and (np.hypot(*apart.T) >= gap).all():
            boxes = np.vstack([boxes, [*place, *sides]])
    return [(x, y, length, width) for x, y, length, width in boxes]


LAYOUTS: dict[LayoutName, Callable[[Size, Openings, np.random.Generator], list[Wall]]] = {
    "clutter": _clutter,
    "doorway": _doorway,
    "corridor": _corridor,
    "rooms": _rooms,
}
"""Those that have walls."""


def draw_walls(layout: LayoutName, size: Size, openings: Openings, rng: np.random.Generator) -> tuple[Wall, ...]:
    walls = LAYOUTS[layout](size, openings, rng) if layout in LAYOUTS else []
    return tuple((x, y, length, width) for x, y, length, width in np.round(walls, 3).tolist())
