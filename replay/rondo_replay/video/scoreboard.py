"""The strip above the arena: episode, score and clock."""

from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from rondo_replay.drawing.colours import BACKDROP, GOLD, STEEL, TEAMS, WHITE
from rondo_replay.drawing.frames import Frame
from rondo_replay.drawing.topdown import MARGIN


class Scoreboard:
    def __init__(self, size: tuple[int, int], episodes: int) -> None:
        self._size, self._episodes = size, episodes
        self._small, self._large = (ImageFont.load_default(round(size[1] * share)) for share in (0.38, 0.62))
        self._board = lru_cache(maxsize=1)(self._draw_board)
        self._with_clock = lru_cache(maxsize=1)(self._draw_clock)

    def draw(self, frame: Frame, verdict: str | None) -> Image.Image:
        """A verdict takes the place of the episode's number."""
        return self._with_clock(frame.episode, frame.score, verdict, f"{frame.clock:.1f} s")

    def _draw_clock(self, episode: int, score: tuple[int, int], verdict: str | None, clock: str) -> Image.Image:
        strip, (width, height) = self._board(episode, score, verdict).copy(), self._size
        ImageDraw.Draw(strip).text((width - MARGIN, height * 0.85), clock, WHITE, self._small, "rs")
        return strip

    def _draw_board(self, episode: int, score: tuple[int, int], verdict: str | None) -> Image.Image:
        strip, (width, height) = Image.new("RGB", self._size, BACKDROP), self._size
        pen, baseline = ImageDraw.Draw(strip), height * 0.85
        label = verdict or f"Episode {episode} of {self._episodes}"
        pen.text((MARGIN, baseline), label, GOLD if verdict else STEEL, self._small, "ls")
        pen.text((width / 2, baseline), ":", STEEL, self._large, "ms")
        for side, anchor, points, colour in zip((-1, 1), ("rs", "ls"), score, TEAMS, strict=True):
            pen.text((width / 2 + side * height / 4, baseline), str(points), colour, self._large, anchor)
        return strip
