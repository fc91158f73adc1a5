"""The pitch as shapes, which the video and the report both draw."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.pitch import Pitch
from rondo_core.rules import SoccerRules
from rondo_replay.match.match import Match


@dataclass(frozen=True)
class Markings:
    """Points are x + iy in the arena's frame. A box is `[2]`: its top left and bottom right, seen from above."""

    pitch: Pitch
    field: np.ndarray
    """The box within the lines."""
    halfway: np.ndarray
    """The line's two ends."""
    nets: np.ndarray
    """`[team, 2]`: the box that each defends."""

    @classmethod
    def of(cls, match: Match) -> "Markings":
        try:
            pitch = Pitch(cast(SoccerRules, match.info.game), match.info.arena)
        except ValueError as error:
            raise RondoError(f"{next(iter(match.logs))} describes a pitch that cannot be drawn: {error}") from None
        wall, up_down = match.info.arena.size[0] / 2, np.array([1j, -1j])
        return cls(
            pitch,
            field=pitch.goal_line * np.array([-1, 1]) + pitch.touchline * up_down,
            halfway=pitch.touchline * up_down,
            nets=np.array([[-wall, -pitch.goal_line], [pitch.goal_line, wall]]) + pitch.post * up_down,
        )
