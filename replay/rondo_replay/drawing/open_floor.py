"""A game on an open floor with obstacles. Such an arena grows with its teams, until it needs a close-up."""

import math

import numpy as np
from PIL import ImageDraw

from rondo_replay.drawing.charts import wall_corners
from rondo_replay.drawing.colours import FLOOR, GRID, STEEL, STONE, mix
from rondo_replay.drawing.topdown import DOT_RADIUS, OVERSAMPLING, TopDown, xy
from rondo_replay.match.episodes import Episode


class OpenFloor(TopDown):
    ground = (FLOOR, GRID)
    close_up: float
    """How many metres across a close-up should be, to show the game."""

    def interest(self, episode: Episode, start: float, end: float) -> tuple[np.ndarray, np.ndarray]:
        """Places that are worth a look between two times, and how much each is worth: by default, each robot alike."""
        places = self._match.places(episode, {robot.name: (start + end) / 2 for robot in self._info.robots})
        return places, np.ones(len(places))

    def removed(self, episode: Episode) -> dict[str, float]:
        """When each robot that is taken out of the arena leaves it."""
        return {}

    def _draw_ground(self, pen: ImageDraw.ImageDraw, obstacles: list[complex]) -> None:
        arena = self._info.arena
        half = complex(*arena.size) * self._scale / 2
        low, high = self._centre - half, self._centre + half
        pen.rectangle([xy(low), xy(high)], FLOOR)
        spacing = self._scale * 10 ** math.ceil(math.log10(self._span / 10)) / 2
        for x in _multiples(half.real, spacing) + self._centre.real:
            pen.line([(x, low.imag), (x, high.imag)], GRID, OVERSAMPLING)
        for y in _multiples(half.imag, spacing) + self._centre.imag:
            pen.line([(low.real, y), (high.real, y)], GRID, OVERSAMPLING)
        for corner, opposite in self._pixels(wall_corners(arena)).tolist():
            pen.rectangle([xy(corner), xy(opposite)], STONE)
        radius = max(arena.obstacle_radius * self._scale, OVERSAMPLING)
        rim = STONE if radius < DOT_RADIUS * OVERSAMPLING else mix(STONE, STEEL, 0.5)  # Or it would pass for a robot.
        for place in filter(self._in_view, self._pixels(np.array(obstacles, complex)).tolist()):
            pen.circle(xy(place), radius, STONE, rim, OVERSAMPLING + 1)


def _multiples(half: float, spacing: float) -> np.ndarray:
    """Multiples of `spacing` strictly within ±`half`."""
    count = math.ceil(half / spacing - 1e-6) - 1
    return spacing * np.arange(-count, count + 1)
