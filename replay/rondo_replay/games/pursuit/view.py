"""Pursuit in the video: obstacles, capture radii and lines of sight."""

import math
from typing import cast

import numpy as np
from PIL import Image, ImageDraw

from rondo_core.rules import BLUE, RED, PursuitRules
from rondo_replay.colours import FLOOR, GOLD, GRID, STEEL, STONE, TEAMS, Colour, mix
from rondo_replay.frames import Frame
from rondo_replay.match import Match
from rondo_replay.sight import Sight
from rondo_replay.topdown import OVERSAMPLING, Canvas, TopDown, xy

FLASH_SECONDS = 0.8


class ArenaView(TopDown):
    ground = (FLOOR, GRID)
    hold_seconds = FLASH_SECONDS

    def __init__(self, match: Match, size: tuple[int, int]) -> None:
        super().__init__(match, size)
        self._capture_radius = cast(PursuitRules, match.info.game).capture_radius
        self._pursues = np.array([robot.team == BLUE for robot in match.info.robots])
        self._sights = [Sight.from_decisions(match.decisions[robot.name]) for robot in match.team(BLUE)]

    def draw(self, frame: Frame) -> Image.Image:
        captured_at = self._match.episodes[frame.episode - 1].captured_at()
        times = np.array([captured_at.get(robot.name, np.inf) for robot in self._info.robots])
        # Seconds since each robot was captured; negative while it is free.
        self._captured = frame.time - times + frame.held
        self._free = ~self._pursues & (frame.time <= times)
        return super().draw(frame)

    def verdict(self, frame: Frame) -> str | None:
        return {"blue": "Captured", "red": "Escaped"}.get(frame.winner or "")

    def _extent(self, frame: Frame) -> tuple[np.ndarray, float]:
        return frame.trails, 2 * self._capture_radius * self._scale

    def _draw_ground(self, pen: ImageDraw.ImageDraw, obstacles: list[complex]) -> None:
        arena = self._info.arena
        half = complex(*arena.size) * self._scale / 2
        low, high = self._centre - half, self._centre + half
        pen.rectangle([xy(low), xy(high)], FLOOR)
        spacing = self._scale * 10 ** math.ceil(math.log10(max(arena.size) / 10)) / 2
        for x in _marks(half.real, spacing) + self._centre.real:
            pen.line([(x, low.imag), (x, high.imag)], GRID, OVERSAMPLING)
        for y in _marks(half.imag, spacing) + self._centre.imag:
            pen.line([(low.real, y), (high.real, y)], GRID, OVERSAMPLING)
        radius = max(arena.obstacle_radius * self._scale, OVERSAMPLING)
        for place in filter(self._in_view, self._pixels(np.array(obstacles, complex)).tolist()):
            pen.circle(xy(place), radius, STONE, mix(STONE, STEEL, 0.5), OVERSAMPLING + 1)

    def _draw_glows(self, canvas: Canvas, frame: Frame) -> None:
        """The capture radius around each free evader, and the flash where one has just been captured."""
        radius = self._capture_radius * self._scale
        for index, place in canvas.robots.items():
            progress = self._captured[index] / FLASH_SECONDS
            if self._info.robots[index].team == RED and progress < 0:
                canvas.pen.circle(xy(place), radius, (*TEAMS[RED], 22), (*TEAMS[RED], 120), OVERSAMPLING + 1)
            canvas.flash(place, max(radius, self._radii[index]), GOLD, progress)

    def _draw_bodies(self, canvas: Canvas, frame: Frame) -> None:
        for line in self._pixels(self._sight_lines(frame)).tolist():
            if all(map(self._in_view, line)):
                _draw_sight_line(canvas.pen, *(end - canvas.corner for end in line))
        super()._draw_bodies(canvas, frame)

    def _colour(self, robot: int) -> Colour:
        return STONE if self._captured[robot] > FLASH_SECONDS * 1.1 else super()._colour(robot)

    def _sight_lines(self, frame: Frame) -> np.ndarray:
        """`[line, 2]`: a pursuer's place, and that of the evader it sees.

        A reading is late, noisy and nameless, so the line goes to the evader nearest to where it points.
        """
        pursuers, evaders = frame.trails[self._pursues, -1], frame.trails[self._free, -1]
        seen = pursuers + frame.heading[self._pursues] * np.array([sight.at(frame.time) for sight in self._sights])
        looking, evaders = np.isfinite(seen), evaders[np.isfinite(evaders)]
        if not len(evaders):
            return np.empty((0, 2), complex)
        nearest = abs(seen[looking, None] - evaders).argmin(1)
        return np.stack([pursuers[looking], evaders[nearest]], axis=1)


def _draw_sight_line(pen: ImageDraw.ImageDraw, start: complex, end: complex) -> None:
    """Hairlines side by side, because the thickness of Pillow's wide lines flickers as they turn."""
    aside = 1j if abs((end - start).real) > abs((end - start).imag) else 1
    for shift in (-aside, 0, aside):
        pen.line([xy(start + shift), xy(end + shift)], (*GOLD, 100))


def _marks(half: float, spacing: float) -> np.ndarray:
    """Multiples of `spacing` strictly within ±`half`."""
    count = math.ceil(half / spacing - 1e-6) - 1
    return spacing * np.arange(-count, count + 1)
