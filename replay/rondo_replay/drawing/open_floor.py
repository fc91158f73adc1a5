"""A game on an open floor with obstacles and objects. Such an arena grows with its teams, until it needs a close-up."""

import math

import numpy as np
from PIL import ImageDraw

from rondo_replay.drawing.charts import wall_corners
from rondo_replay.drawing.colours import BALL_COLOUR, BOX_COLOUR, FLOOR, GRID, STEEL, STONE, mix
from rondo_replay.drawing.frames import Frame
from rondo_replay.drawing.topdown import DOT_RADIUS, OVERSAMPLING, Canvas, TopDown, xy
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

    def _draw_bodies(self, canvas: Canvas, frame: Frame) -> None:
        for movable in self._info.arena.objects:
            [place], [heading] = self._match.track(movable.name, self._episode).at(np.array([frame.time]))
            if not np.isfinite(place):
                continue
            if movable.shape == "ball":
                centre = complex(self._pixels(np.array([place]))[0])
                canvas.pen.circle(xy(centre), max(movable.radius * self._scale, OVERSAMPLING), BALL_COLOUR)
            else:
                half = complex(*movable.size[:2]) / 2
                corners = place + heading * np.array([half, half.conjugate(), -half, -half.conjugate()])
                canvas.pen.polygon([xy(each) for each in self._pixels(corners).tolist()], BOX_COLOUR)
        super()._draw_bodies(canvas, frame)


def _multiples(half: float, spacing: float) -> np.ndarray:
    """Multiples of `spacing` strictly within ±`half`."""
    count = math.ceil(half / spacing - 1e-6) - 1
    return spacing * np.arange(-count, count + 1)
