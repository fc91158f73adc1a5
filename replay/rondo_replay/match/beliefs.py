"""What the trackers knew of their targets, over time."""

from dataclasses import dataclass

import numpy as np

from rondo_core.log.format import BELIEF_COLUMNS
from rondo_replay.match.track import samples_between


@dataclass(frozen=True)
class Beliefs:
    """In order of time. It may have no steps."""

    time: np.ndarray
    """`[step]`"""
    values: np.ndarray
    """`[step, target, 7]`, in `BELIEF_COLUMNS`. The targets are the red robots, in the roster's order."""

    @classmethod
    def from_steps(cls, steps: list[tuple[float, np.ndarray]], targets: int) -> "Beliefs":
        steps = sorted(steps, key=lambda step: step[0])
        values = np.array([values for _, values in steps], float).reshape(len(steps), targets, len(BELIEF_COLUMNS))
        return cls(np.array([time for time, _ in steps], float), values)

    def __len__(self) -> int:
        return len(self.time)

    def between(self, start: float, end: float) -> "Beliefs":
        """The steps from `start` to `end`. Of two at either instant, the outer is another episode's."""
        steps = samples_between(self.time, start, end)
        return Beliefs(self.time[steps], self.values[steps])

    def at(self, times: np.ndarray) -> "Beliefs":
        """Interpolated, so that an estimate glides with its target. There must be a step."""
        index = np.interp(times, self.time, np.arange(len(self)))
        before, after = self.values[np.floor(index).astype(int)], self.values[np.ceil(index).astype(int)]
        return Beliefs(times, before + (index % 1)[:, None, None] * (after - before))

    @property
    def position(self) -> np.ndarray:
        """`[step, target]`, as are all that follow: x + iy in the arena's frame."""
        return self._column("x") + 1j * self._column("y")

    @property
    def log_det(self) -> np.ndarray:
        return self._column("log_det")

    @property
    def seen(self) -> np.ndarray:
        return self._column("seen") > 0.5

    @property
    def axes(self) -> tuple[np.ndarray, np.ndarray]:
        """The long and the short half-axis of the ellipse at one standard deviation, as x + iy in metres."""
        xx, xy, yy = map(self._column, ("xx", "xy", "yy"))
        mean, skew = (xx + yy) / 2, (xx - yy) / 2 + 1j * xy
        along = np.exp(0.5j * np.angle(skew))
        return np.sqrt((mean + abs(skew)).clip(min=0)) * along, np.sqrt((mean - abs(skew)).clip(min=0)) * 1j * along

    def _column(self, name: str) -> np.ndarray:
        return self.values[..., BELIEF_COLUMNS.index(name)]
