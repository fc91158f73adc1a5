"""A match's whole picture from above: the scoreboard, the arena, its tally, and what the robots' cameras saw."""

from PIL import Image

from rondo_core.rules import RED
from rondo_replay.drawing.colours import BACKDROP, GOLD, STEEL
from rondo_replay.drawing.frames import Frame
from rondo_replay.drawing.insets import Insets
from rondo_replay.drawing.open_floor import OpenFloor
from rondo_replay.drawing.topdown import MARGIN, TopDown
from rondo_replay.games import game_of
from rondo_replay.match.match import Match
from rondo_replay.video.sidebar import Sidebar
from rondo_replay.video.strips import scoreboard, tally

SWARM_SCALE = 1.7
"""A swarm's arena is drawn this much larger than a small team's."""
SIDEBAR_SHARE = 0.56
"""Its width, for each pixel of its height."""
CLOSE_UP_GAIN = 2.0
"""An arena that is under this many close-ups across can be followed without one."""


class Overhead:
    def __init__(self, match: Match, view: type[TopDown], most: int) -> None:
        """A small team's arena takes at `most` so many pixels, though a long one may be half as wide again."""
        most = _even(most * SWARM_SCALE) if match.info.swarm else most
        width, height = _arena_size(match, most)
        self._view, self._sidebar = view(match, (width, height)), None
        self._arena_width, self._strip = width, _even(most * 0.075)
        if isinstance(self._view, OpenFloor) and _needs_close_up(match, self._view):
            height, beside = most, _even(most * SIDEBAR_SHARE)
            self._view = whole = type(self._view)(match, (width, height))
            self._sidebar = Sidebar(game_of(match), whole, (beside, height))
            width += beside
        self._episodes, self._contested = len(match.episodes), bool(match.team(RED))
        self._tally_top, tally_height = self._strip + height, _even(most * 0.05) if self._view.tallied else 0
        self._tally_size = self._arena_width, tally_height
        self._insets = Insets(match, width)
        self.inset_height = self._insets.height
        self.size = width, self._tally_top + tally_height + self._insets.height
        self.hold_seconds, self.ground = view.hold_seconds, view.ground
        self._picture = Image.new("RGB", self.size, BACKDROP)

    def draw(self, frame: Frame) -> Image.Image:
        """The next call draws over the same picture."""
        verdict = self._view.verdict(frame)
        label, ink = (verdict, GOLD) if verdict else (f"Episode {frame.episode} of {self._episodes}", STEEL)
        score = frame.score if self._contested else None
        self._picture.paste(scoreboard((self.size[0], self._strip), label, ink, score, f"{frame.clock:.1f} s"))
        arena = self._view.draw(frame)
        if self._sidebar:
            self._picture.paste(self._sidebar.draw(frame, arena), (self._arena_width, self._strip))
        self._picture.paste(arena, (0, self._strip))
        if self._view.tallied:
            self._picture.paste(tally(self._tally_size, tuple(self._view.counts())), (0, self._tally_top))
        self._picture.paste(self._insets.draw(frame.time), (0, self.size[1] - self._insets.height))
        return self._picture


def _needs_close_up(match: Match, view: OpenFloor) -> bool:
    return view.dotted and max(match.info.arena.size) >= CLOSE_UP_GAIN * view.close_up


def _arena_size(match: Match, most: int) -> tuple[int, int]:
    length, width = match.info.arena.size
    scale = min((most * 1.5 - 2 * MARGIN) / length, (most - 2 * MARGIN) / width)
    across, down = (_even(side * scale + 2 * MARGIN) for side in (length, width))
    return max(across, most), max(down, 4 * MARGIN)


def _even(pixels: float) -> int:
    """As yuv420p needs a picture's sides to be."""
    return 2 * round(pixels / 2)
