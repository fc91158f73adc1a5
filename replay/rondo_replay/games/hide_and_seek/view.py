"""Hide-and-seek in the video: the ground that each seeker sees, and a line to any hider on it."""

import math

import numpy as np

from rondo_core.rules import BLUE, RED
from rondo_replay.drawing.colours import GOLD, STONE, TEAMS, Colour
from rondo_replay.drawing.frames import Frame
from rondo_replay.drawing.open_floor import OpenFloor
from rondo_replay.drawing.topdown import FLASH_SECONDS, OVERSAMPLING, Canvas, xy
from rondo_replay.games.hide_and_seek.sightings import rules_of, screens_at, sightings
from rondo_replay.match.match import Match

RAYS, HALVINGS = 120, 6
"""The edge of a seeker's sight is found along so many rays, by bisection."""


class HideAndSeekView(OpenFloor):
    hold_seconds = FLASH_SECONDS

    def __init__(self, match: Match, size: tuple[int, int], span: float | None = None) -> None:
        super().__init__(match, size, span)
        self._sight = rules_of(match).area(match.info.arena).sight
        self.close_up = 6 * self._sight.range

    def verdict(self, frame: Frame) -> str | None:
        return {"blue": "Found", "red": "Time is up"}.get(frame.winner or "")

    def _follow(self, frame: Frame) -> None:
        super()._follow(frame)
        self._found = self._since(self._episode.captured_at(), frame)

    def _draw_glows(self, canvas: Canvas, frame: Frame) -> None:
        times, places = np.array([frame.time]), frame.trails[:, -1]
        seekers, hiders = places[self._teams == BLUE], places[self._teams == RED]
        for outline in self._pixels(self._in_sight(seekers[np.isfinite(seekers)], times)).tolist():
            canvas.pen.polygon([xy(each) for each in outline], (*TEAMS[BLUE], 26))
        for seeker, hider in np.argwhere(sightings(self._match, self._episode, times)[0]):
            line = self._pixels(np.array([seekers[seeker], hiders[hider]])).tolist()
            canvas.pen.line([xy(each) for each in line], (*GOLD, 160), OVERSAMPLING + 1)
        for robot, place in canvas.robots.items():
            canvas.flash(place, 2 * self._radii[robot], GOLD, self._found[robot] / FLASH_SECONDS)

    def _colour(self, robot: int) -> Colour:
        return STONE if self._found[robot] > FLASH_SECONDS * 1.1 else super()._colour(robot)

    def _in_sight(self, seekers: np.ndarray, times: np.ndarray) -> np.ndarray:
        """The outline of what each sees within the arena, `[seeker, ray]`."""
        screens, (length, width) = screens_at(self._match, self._episode, times), self._info.arena.size
        rays, ends = self._sight.range * np.exp(1j * math.tau * np.arange(RAYS) / RAYS), seekers[:, None]
        for halving in range(1, HALVINGS + 1):
            further = ends + rays / 2**halving
            inside = (abs(further.real) < length / 2) & (abs(further.imag) < width / 2)
            ends = np.where(inside & self._sight.sees(seekers[None], further[None], screens)[0], further, ends)
        return ends
