"""Its video: blue's targets, gold where they are worth something and red where they cost."""

import numpy as np

from rondo_core.rules import RED
from rondo_replay.colours import GOLD, TEAMS
from rondo_replay.episodes import Episode
from rondo_replay.frames import Frame
from rondo_replay.games.own.charts import trend
from rondo_replay.games.own.rulings import Rulings, rulings
from rondo_replay.match import Match
from rondo_replay.open_floor import OpenFloor
from rondo_replay.topdown import OVERSAMPLING, Canvas, xy
from rondo_replay.trend import Trend

TARGET_RADIUS = 5 * OVERSAMPLING


class OwnView(OpenFloor):
    hold_seconds = 1.2

    def __init__(self, match: Match, size: tuple[int, int], span: float | None = None) -> None:
        super().__init__(match, size, span)
        self.close_up = 40 * max(robot.radius for robot in match.info.robots)

    def verdict(self, frame: Frame) -> str:
        ruled = self._rulings
        word = {"blue": "Blue wins", "red": "Red wins", "draw": "Drawn", "nobody": "Lost"}.get(frame.winner or "")
        return f"{word or f'Episode {frame.episode}'}, score {ruled.scores[ruled.step(frame.time)]:.2f}"

    def trend(self, episode: Episode) -> Trend:
        return trend(self._match, episode)

    @property
    def _rulings(self) -> Rulings:
        return rulings(self._match)[self._match.episodes[self._episode - 1]]

    def _extent(self, frame: Frame) -> tuple[np.ndarray, float]:
        return frame.trails[:, -1], max(self._size)  # A target may be anywhere.

    def _draw_glows(self, canvas: Canvas, frame: Frame) -> None:
        ruled = self._rulings
        x, y, worth = ruled.targets[ruled.step(frame.time)].T
        pixels = self._pixels(x + 1j * y)
        shown = (abs(worth) > 0) & self._in_view(pixels)
        for pixel, each in zip(pixels[shown].tolist(), worth[shown].clip(-1, 1).tolist(), strict=True):
            colour = (*(GOLD if each > 0 else TEAMS[RED]), round(60 + 160 * abs(each)))
            canvas.pen.circle(xy(pixel - canvas.corner), TARGET_RADIUS, colour)
