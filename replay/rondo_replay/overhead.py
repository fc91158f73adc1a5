"""A wheeled match's whole picture: the scoreboard, the arena from above, and what the robots' cameras saw."""

from PIL import Image

from rondo_replay.frames import Frame
from rondo_replay.insets import Insets
from rondo_replay.match import Match
from rondo_replay.scoreboard import Scoreboard
from rondo_replay.topdown import MARGIN, TopDown


class Overhead:
    def __init__(self, match: Match, view: type[TopDown], most: int, insets: bool) -> None:
        """The arena takes at `most` so many pixels, though a long one may be half as wide again."""
        (width, height), self._strip = _layout(match, most)
        self._view, self._scoreboard = (
            view(match, (width, height)),
            Scoreboard((width, self._strip), len(match.episodes)),
        )
        self._insets = Insets(match, match.info.robots if insets else (), width)
        self.size = width, height + self._strip + self._insets.height
        self.hold_seconds, self.ground = view.hold_seconds, view.ground
        self._picture = Image.new("RGB", self.size)

    def draw(self, frame: Frame) -> Image.Image:
        """The next call draws over the same picture."""
        self._picture.paste(self._scoreboard.draw(frame, self._view.verdict(frame)))
        self._picture.paste(self._view.draw(frame), (0, self._strip))
        self._picture.paste(self._insets.draw(frame.time), (0, self.size[1] - self._insets.height))
        return self._picture


def _layout(match: Match, most: int) -> tuple[tuple[int, int], int]:
    """The size of the arena's picture and the scoreboard's height: even numbers, as yuv420p needs."""
    length, width = match.info.arena.size
    scale = min((most * 1.5 - 2 * MARGIN) / length, (most - 2 * MARGIN) / width)
    across, down = (2 * round(side * scale / 2 + MARGIN) for side in (length, width))
    return (max(across, most), max(down, 4 * MARGIN)), 2 * round(most * 0.0375)
