"""Where a robot has been in the last seconds, by the twists of its odometry."""

import cmath
from collections import deque

import numpy as np

KEPT_SECONDS = 3.0
LONGEST_GUESS = 0.5
"""A twist is taken to last at most this long, in seconds."""


class DeadReckoning:
    """Its frame begins where the robot first was. Points are x + iy."""

    def __init__(self, holonomic: bool) -> None:
        """A twist is `linear_x` and `angular_z` or, if `holonomic`, `linear_y`."""
        self._holonomic = holonomic
        self.forget()

    def forget(self) -> None:
        self._path: deque[tuple[float, complex, float]] = deque()
        """Stamps, positions, and yaws without wrapping."""
        self._velocity, self._turn_rate = 0j, 0.0

    def add(self, twist: np.ndarray, stamp: float) -> None:
        if not np.isfinite(twist).all():  # That is the guard's to report.
            return
        ahead, second = map(float, twist)
        velocity, turn_rate = (complex(ahead, second), 0.0) if self._holonomic else (complex(ahead), second)
        means = (velocity + self._velocity) / 2, (turn_rate + self._turn_rate) / 2
        self._path.append(self._carried_on(stamp, *means) if self._path else (stamp, 0j, 0.0))
        self._velocity, self._turn_rate = velocity, turn_rate
        while self._path[0][0] < stamp - KEPT_SECONDS:
            self._path.popleft()

    def poses(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The positions and the headings, as unit vectors. Beyond the last stamp, the last twist holds."""
        if not self._path:
            return np.zeros(len(times), complex), np.ones(len(times), complex)
        latest = times.max(initial=self._path[-1][0])
        stamps, positions, yaws = zip(
            *self._path, self._carried_on(latest, self._velocity, self._turn_rate), strict=True
        )
        return np.interp(times, stamps, positions), np.exp(1j * np.interp(times, stamps, yaws))

    def in_robot_frame(self, points: np.ndarray, time: float) -> np.ndarray:
        position, heading = self.poses(np.array([time]))
        return (points - position) * heading.conj()

    def _carried_on(self, stamp: float, velocity: complex, turn_rate: float) -> tuple[float, complex, float]:
        last, position, yaw = self._path[-1]
        seconds = min(stamp - last, LONGEST_GUESS)
        turn = turn_rate * seconds
        return stamp, position + velocity * seconds * cmath.rect(1, yaw + turn / 2), yaw + turn
