"""Where one body was over time, and how its joints stood."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rondo_core.log.match_log import JointStates

GAP_SECONDS = 1.0
"""Nothing is known of the way between two poses further apart than this."""
JUMP_SPEED, JUMP_METRES = 3.0, 0.2
"""A step both faster and longer than these is a reset or a tracking glitch, not driving."""
NOWHERE = complex(np.nan, np.nan)


@dataclass(frozen=True)
class Track:
    """Poses in order of time, each field `[sample]` unless stated. It may have none."""

    time: np.ndarray
    position: np.ndarray
    """x + iy in the arena's frame, in metres."""
    heading: np.ndarray
    """A complex number of length 1."""
    attitude: np.ndarray
    """`[sample, 5]`: the height, and the quaternion w, x, y, z."""
    jump_speed: float = JUMP_SPEED

    @classmethod
    def from_rows(cls, rows: np.ndarray) -> "Track":
        """From `[sample, 9]`: time, x, y, yaw, and the attitude."""
        planar, attitude = np.hsplit(rows[np.argsort(rows[:, 0], kind="stable")], [4])
        time, x, y, yaw = planar.T
        return cls(time, x + 1j * y, np.exp(1j * yaw), attitude)

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, samples: slice | np.ndarray) -> "Track":
        return Track(
            self.time[samples], self.position[samples], self.heading[samples], self.attitude[samples], self.jump_speed
        )

    @cached_property
    def driven(self) -> np.ndarray:
        """For each step from one pose to the next, whether the body went that way."""
        seconds, metres = np.diff(self.time), abs(np.diff(self.position))
        return (seconds <= GAP_SECONDS) & (metres <= np.maximum(self.jump_speed * seconds, JUMP_METRES))

    @property
    def flat(self) -> bool:
        """Whether the poses tell nothing of height."""
        return not self.attitude[:, 0].any()

    def between(self, start: float, end: float) -> "Track":
        """The poses from `start` to `end`. Of two at either instant, the outer is another episode's."""
        return self[samples_between(self.time, start, end)]

    def thinned(self, period: float) -> "Track":
        """About one pose a period, and the last."""
        keep = np.diff(np.round(self.time / period), prepend=-np.inf) > 0
        keep[-1:] = True
        return self[keep]

    def at(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Position and heading at `times`, interpolated. The position is NaN where the log does not tell."""
        if not len(self):
            return np.full(len(times), NOWHERE), np.ones(len(times), complex)
        before, after, share = self._neighbours(times)
        position = self.position[before] + share * (self.position[after] - self.position[before])
        heading = self.heading[before] * np.exp(1j * share * np.angle(self.heading[after] / self.heading[before]))
        known = abs(times - self.time[np.where(share > 0.5, after, before)]) <= GAP_SECONDS / 2
        return np.where(known, position, NOWHERE), heading

    def attitude_at(self, times: np.ndarray) -> np.ndarray:
        """`[time, 5]`, interpolated. It means nothing where `at` has no position."""
        if not len(self):
            return np.tile([0.0, 1, 0, 0, 0], (len(times), 1))
        before, after, share = self._neighbours(times)
        first, second = self.attitude[before], self.attitude[after]
        # A quaternion and its negative are one rotation, and the nearer leads the short way round.
        second[(first[:, 1:] * second[:, 1:]).sum(1) < 0, 1:] *= -1
        attitude = first + share[:, None] * (second - first)
        attitude[:, 1:] /= np.linalg.norm(attitude[:, 1:], axis=1, keepdims=True).clip(min=1e-9)
        return attitude

    def last_seen(self, time: float) -> complex:
        """Where a body that stands still was at `time`: it may be logged only when it is moved."""
        return complex(self.position[max(0, int(np.searchsorted(self.time, time, "right")) - 1)])

    def _neighbours(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The samples before and after each time, and the share of the way between them."""
        index = np.interp(times, self.time, np.arange(len(self)))
        before = index.astype(int)
        driven = np.append(self.driven, False)[before]
        return before, np.minimum(before + 1, len(self) - 1), np.where(driven, index - before, np.round(index - before))


def within(times: np.ndarray, start: float, end: float) -> slice:
    """All of the sorted `times` from `start` to `end`."""
    return slice(np.searchsorted(times, start), np.searchsorted(times, end, "right"))


def samples_between(times: np.ndarray, start: float, end: float) -> slice:
    """Those of the sorted `times` from `start` to `end`. Of two at either instant, the outer is another episode's."""
    first, last = within(times, start, start), within(times, end, end)
    return slice(max(first.start, first.stop - 1), min(last.start + 1, last.stop))


def joint_angles(joints: JointStates, name: str, times: np.ndarray) -> np.ndarray:
    """Interpolated; NaN if the joint was never logged."""
    angles = joints.rows[:, 1 + joints.names.index(name)] if name in joints.names else np.empty(0)
    known = np.isfinite(angles)
    return np.interp(times, joints.rows[known, 0], angles[known]) if known.any() else np.full(len(times), np.nan)


def in_space(points: np.ndarray, height: np.ndarray | float = 0.0) -> np.ndarray:
    """From x + iy to `[..., 3]`."""
    return np.stack(np.broadcast_arrays(points.real, points.imag, height), -1)
