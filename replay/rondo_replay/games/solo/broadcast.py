"""A skill in 3-D, on a lawn without end."""

from rondo_replay.drawing.broadcast.captions import Cell, Note
from rondo_replay.drawing.broadcast.clip import Clip
from rondo_replay.drawing.broadcast.direction import Shots, follow_robot
from rondo_replay.drawing.broadcast.ground import open_ground
from rondo_replay.drawing.broadcast.view import Broadcast
from rondo_replay.drawing.colours import BACKDROP, GOLD, TEAMS, WHITE
from rondo_replay.drawing.frames import Frame
from rondo_replay.match.match import Match


class SoloBroadcast(Broadcast):
    hold_seconds = 0.8

    def __init__(self, match: Match, size: tuple[int, int], rate: float, grain: bool, words: tuple[str, ...]) -> None:
        super().__init__(match, size, rate, open_ground(grain))
        self._title, self._success, self._failure = words

    def _direct(self, clip: Clip) -> Shots:
        # A robot that lies has no heading to speak of, so the one that counts is where its trunk is highest.
        (places, headings), heights = clip.tracks[0].at(clip.times), clip.motions[0].trunk[:, 2]
        return follow_robot(places, complex(headings[heights >= 0.9 * heights.max()].sum()), self._rate)

    def _captions(self, frame: Frame) -> tuple[list[Cell], Note | None]:
        cells = [(self._title.upper(), BACKDROP, TEAMS[0], 0.0), (f"{frame.clock:.1f} s", WHITE, BACKDROP, 2.4)]
        verdict = (self._success, BACKDROP, WHITE) if frame.winner == "blue" else (self._failure, BACKDROP, GOLD)
        return cells, None if frame.winner in (None, "draw") else verdict
