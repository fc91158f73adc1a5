"""The pitch as shapes, which the video and the report both draw."""

from typing import cast

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.games.soccer import Pitch, SoccerRules
from rondo_replay.match.match import Match


class Markings:
    """Points are x + iy in the arena's frame. A box is `[2]`: its top left and bottom right, seen from above."""

    def __init__(self, match: Match) -> None:
        try:
            self.pitch = pitch = Pitch(cast(SoccerRules, match.info.game), match.info.arena)
        except ValueError as error:
            raise RondoError(f"{next(iter(match.logs))} describes a pitch that cannot be drawn: {error}") from None
        wall, up_down = match.info.arena.size[0] / 2, np.array([1j, -1j])
        self.halfway = pitch.touchline * up_down
        """The line's two ends."""
        self.field = pitch.goal_line * np.array([-1, 1]) + self.halfway
        """The box within the lines."""
        self.nets = np.array([[-wall, -pitch.goal_line], [pitch.goal_line, wall]]) + pitch.post * up_down
        """`[team, 2]`: the box that each defends."""
