"""What a robot's lidar saw, from its logged reading `scan`."""

from dataclasses import dataclass

import numpy as np

from rondo_core.lidar import SCAN
from rondo_core.log.format import Entrant
from rondo_replay.match.match import Match
from rondo_replay.match.track import GAP_SECONDS, NOWHERE


@dataclass(frozen=True)
class Scans:
    """Arrays are `[step, ...]`, and points are x + iy."""

    time: np.ndarray
    returns: np.ndarray
    """`[step, sector]`, in the robot's frame. NaN where there was none."""
    position: np.ndarray
    heading: np.ndarray

    def in_the_arena(self, time: float) -> np.ndarray:
        """The returns of the last step before that time, if it is recent and the robot's pose is known."""
        step = int(np.searchsorted(self.time, time + 1e-6)) - 1
        if step < 0 or time - self.time[step] > GAP_SECONDS:
            return np.empty(0, complex)
        places = self.position[step] + self.heading[step] * self.returns[step]
        return places[np.isfinite(places)]


def scans_of(match: Match, robot: Entrant) -> Scans | None:
    steps = match.decisions[robot.name]
    if not (shapes := [shape for shape in steps.shapes(SCAN) if shape[1:] == (3,)]):
        return None
    time, rows = steps.series(SCAN, max(shapes))
    returns = np.where(rows[..., 2] > 0, rows[..., 0] + 1j * rows[..., 1], NOWHERE)
    return Scans(time, returns, *match.tracks[robot.name].at(time))
