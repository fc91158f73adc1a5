"""What a robot saw of the other team, according to its own logged readings."""

import numpy as np

from rondo_core.log.steps import Steps
from rondo_replay.match.track import NOWHERE

FRESH_SECONDS = 0.5
"""A reading stands until the next one, but no longer than this."""


class OpponentSightings:
    """One entry for each control step that has an `opponents` reading, in order of time."""

    def __init__(self, steps: Steps) -> None:
        times, offsets = [np.empty(0)], [np.empty(0, complex)]
        for shape in steps.shapes("opponents"):
            if len(shape) == 2 and shape[1] >= 3:
                time, rows = steps.series("opponents", shape)
                places = np.where(rows[..., -1] > 0.5, rows[..., 0] + 1j * rows[..., 1], NOWHERE)
                places = np.column_stack([places, np.full(len(time), NOWHERE)])
                nearest = np.nan_to_num(abs(places), nan=np.inf).argmin(1)
                times.append(time)
                offsets.append(places[np.arange(len(time)), nearest])
        order = np.argsort(time := np.concatenate(times), kind="stable")
        self.time = time[order]
        self.offset = np.concatenate(offsets)[order]
        """The nearest opponent in sight, x + iy in the robot's frame; NaN if there was none."""

    def at(self, time: float) -> complex:
        """The offset that stood at `time`."""
        latest = int(self.time.searchsorted(time, "right")) - 1
        return self.offset[latest] if latest >= 0 and time - self.time[latest] <= FRESH_SECONDS else NOWHERE
