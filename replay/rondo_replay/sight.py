"""What a robot saw of the other team, according to its own logged readings."""

from dataclasses import dataclass

import numpy as np

from rondo_core.controller import Decision

FRESH_SECONDS = 0.5
"""A reading stands until the next one, but no longer than this."""
UNSEEN = complex(np.nan, np.nan)


@dataclass(frozen=True)
class Sight:
    """One entry for each control step that has an `opponents` reading, in order of time."""

    time: np.ndarray
    offset: np.ndarray
    """The nearest opponent in sight, x + iy in the robot's frame; NaN if there was none."""

    @classmethod
    def from_decisions(cls, decisions: list[tuple[float, Decision]]) -> "Sight":
        times, offsets = [], []
        for time, decision in sorted(decisions, key=lambda entry: entry[0]):
            rows = decision.readings.get("opponents")
            if rows is not None and rows.ndim == 2 and rows.shape[1] >= 3:
                present = [complex(row[0], row[1]) for row in rows.tolist() if row[-1] > 0.5]
                times.append(time)
                offsets.append(min(present, key=abs, default=UNSEEN))
        return cls(np.array(times, float), np.array(offsets, complex))

    def at(self, time: float) -> complex:
        """The offset that stood at `time`."""
        latest = int(self.time.searchsorted(time, "right")) - 1
        return self.offset[latest] if latest >= 0 and time - self.time[latest] <= FRESH_SECONDS else UNSEEN
