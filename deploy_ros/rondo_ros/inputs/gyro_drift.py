"""The drift of a heading that comes from a gyro, measured whenever the robot stands still."""

import cmath
import math
from collections import deque
from itertools import pairwise

from rondo_ros.inputs.rotations import Transform, forwards

WINDOW = 1.0
"""In seconds."""
STILL_METRES, STILL_RATE = 0.002, 0.003
"""In a window at rest it moves by less than the first, and turns more slowly than the second, in rad/s."""
MEMORY = 60.0
"""The estimate is of about the last so many seconds at rest."""
JUMP_METRES = 0.3
"""Odometry that leaps by this much from one message to the next, beside a metre a second, has been reset."""


class GyroDrift:
    """A TurtleBot3's odometry turns by 2° a minute on its own, which is half a metre after a walk of ten."""

    def __init__(self) -> None:
        self.correction = Transform()
        """From the driver's frame to one that does not turn with the drift."""
        self._turned = self._rested = 0.0
        self.lose_time()

    def lose_time(self) -> None:
        """After the clock has jumped. What it has learned and corrected still holds."""
        self._last: tuple[float, complex] | None = None
        self._marks: deque[tuple[float, complex, complex]] = deque(maxlen=4)
        """The stamp, the position and the heading at the ends of the last three windows."""

    @property
    def rate(self) -> float:
        """In rad/s."""
        return self._turned / self._rested if self._rested else 0.0

    def add(self, pose: Transform, stamp: float) -> None:
        """One of the driver's, in its own frame."""
        position = complex(*pose.position[:2])
        (before, place), self._last = self._last or (stamp, position), (stamp, position)
        if abs(position - place) > JUMP_METRES + stamp - before:
            self.correction = Transform()
        here = Transform(pose.position)
        moved = self.correction @ here @ Transform.planar(0, 0, -self.rate * (stamp - before)) @ here.inverse()
        self.correction = Transform.planar(*moved.position[:2], cmath.phase(forwards(moved.orientation)))
        if not self._marks or stamp - self._marks[-1][0] >= WINDOW:
            self._marks.append((stamp, position, forwards(pose.orientation)))
            self._learn()

    def _learn(self) -> None:
        """From the middle one of three windows at rest, which holds no start or end of a turn."""
        windows = [
            (end[0] - start[0], abs(end[1] - start[1]), cmath.phase(end[2] * start[2].conjugate()))
            for start, end in pairwise(self._marks)
        ]
        if len(windows) == 3 and all(
            way < STILL_METRES and abs(turn) < STILL_RATE * time for time, way, turn in windows
        ):
            seconds, _, turn = windows[1]
            kept = math.exp(-seconds / MEMORY)
            self._turned, self._rested = kept * self._turned + turn, kept * self._rested + seconds
