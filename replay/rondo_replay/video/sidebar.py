"""Beside a swarm's arena: a close-up of one part of it, and the episode so far as a chart."""

import bisect
from functools import lru_cache
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rondo_replay.analysis.trend import Trend
from rondo_replay.drawing.colours import BACKDROP, FLOOR, GOLD, GRID, STEEL, WHITE
from rondo_replay.drawing.frames import Frame
from rondo_replay.drawing.open_floor import OpenFloor
from rondo_replay.drawing.shots import busiest
from rondo_replay.drawing.topdown import MARGIN, OVERSAMPLING, xy
from rondo_replay.games.base import GameReplay

INKS = {"aim": GOLD, "failures": WHITE}
SHOT_SECONDS = 5.0


class Sidebar:
    def __init__(self, game: GameReplay, whole: OpenFloor, size: tuple[int, int]) -> None:
        """`whole` is the view of all the arena."""
        self._game, self._whole, self._side = game, whole, size[0] - MARGIN
        self._close = type(whole)(game.match, (self._side, self._side), whole.close_up)
        self._em = round(size[0] / 28)
        self._chart_top = MARGIN + self._side + 3 * self._em
        self._chart_size = self._side, size[1] - self._chart_top - MARGIN
        self._picture = Image.new("RGB", size, BACKDROP)
        caption, font = f"The white square: {whole.close_up:g} m across", ImageFont.load_default(self._em)
        ImageDraw.Draw(self._picture).text((0, MARGIN + self._side + self._em / 2), caption, STEEL, font)
        self._shots, self._charts = lru_cache(maxsize=1)(self._plan), lru_cache(maxsize=1)(self._draw_charts)

    def draw(self, frame: Frame, arena: Image.Image) -> Image.Image:
        """Also outlines, on the picture of the whole `arena`, the part that the close-up shows."""
        starts, centres = self._shots(frame.episode)
        centre, half = centres[max(0, bisect.bisect_right(starts, frame.time) - 1)], self._whole.close_up / 2
        corners = [xy(self._whole.pixel(centre + half * corner)) for corner in (-1 + 1j, 1 - 1j)]
        ImageDraw.Draw(arena).rectangle(corners, None, WHITE, 2)
        self._close.look_at(centre)
        close = self._close.draw(frame)
        ImageDraw.Draw(close).rectangle([0, 0, self._side - 1, self._side - 1], None, WHITE, 2)
        self._picture.paste(close, (0, MARGIN))

        blank, finished, (left, right) = self._charts(frame.episode)
        seconds = self._game.match.episodes[frame.episode - 1].seconds
        now = round(left + (right - left) * (frame.clock / seconds if seconds else 1))
        self._picture.paste(blank, (0, self._chart_top))
        self._picture.paste(finished.crop((0, 0, now, blank.height)), (0, self._chart_top))
        return self._picture

    def _plan(self, number: int) -> tuple[list[float], list[complex]]:
        """When each of an episode's shots begins, and its centre. They are equally long, so none is a flicker."""
        episode, whole = self._game.match.episodes[number - 1], self._whole
        times = np.linspace(episode.start, episode.end, max(1, round(episode.seconds / SHOT_SECONDS)) + 1).tolist()
        interests = (whole.interest(episode, start, end) for start, end in pairwise(times))
        return times[:-1], [busiest(*each, whole.close_up, self._game.match.info.arena.size) for each in interests]

    def _draw_charts(self, number: int) -> tuple[Image.Image, Image.Image, tuple[float, float]]:
        """An episode's chart without its curves and with them, and the pixels that its time runs between."""
        trend, em = self._game.trend(self._game.match.episodes[number - 1]), OVERSAMPLING * self._em
        width, height = (OVERSAMPLING * side for side in self._chart_size)
        low, high = complex(3 * em, 2 * em), complex(width - 1, height - 1.5 * em)
        chart = Image.new("RGB", (width, height), BACKDROP)
        _draw_axes(pen := ImageDraw.Draw(chart), trend, low, high, em)
        blank = chart.reduce(OVERSAMPLING)
        for curve in trend.curves:
            across = np.linspace(low.real, high.real, len(curve.heights))
            points = across + 1j * (high.imag + curve.heights * (low - high).imag)
            pen.line([xy(point) for point in points], INKS[curve.kind], 3 * OVERSAMPLING, "curve")
        return blank, chart.reduce(OVERSAMPLING), (low.real / OVERSAMPLING, high.real / OVERSAMPLING)


def _draw_axes(pen: ImageDraw.ImageDraw, trend: Trend, low: complex, high: complex, em: int) -> None:
    font, left = ImageFont.load_default(em), low.real
    pen.rectangle([xy(low), xy(high)], FLOOR)
    for y in np.linspace(low.imag, high.imag, 5):
        pen.line([(low.real, y), (high.real, y)], GRID, OVERSAMPLING)
    pen.text((low.real - em / 3, low.imag), trend.top, STEEL, font, "rt")
    pen.text((low.real - em / 3, high.imag), trend.foot, STEEL, font, "rs")
    pen.text((low.real, high.imag + em / 3), "0", STEEL, font, "la")
    pen.text((high.real, high.imag + em / 3), f"{trend.seconds:.1f} s", STEEL, font, "ra")
    for curve in trend.curves:
        pen.text((left, low.imag - em / 2), curve.label, INKS[curve.kind], font, "ls")
        left += font.getlength(curve.label) + 1.5 * em
