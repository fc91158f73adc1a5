"""The pitch as shapes, which the video, the report and the viewer draw."""

import numpy as np

from rondo_core.games.soccer import pitch_of
from rondo_replay.match.match import Match


class Markings:
    """Points are x + iy in the arena's frame. A box is `[2]`: its top left and bottom right, seen from above."""

    def __init__(self, match: Match) -> None:
        self.pitch = pitch = pitch_of(match.area)
        wall, up_down = match.info.arena.size[0] / 2, np.array([1j, -1j])
        self.halfway = pitch.touchline * up_down
        """The line's two ends."""
        self.field = pitch.goal_line * np.array([-1, 1]) + self.halfway
        """The box within the lines."""
        self.nets = np.array([[-wall, -pitch.goal_line], [pitch.goal_line, wall]]) + pitch.post * up_down
        """`[team, 2]`: the box that each defends."""
