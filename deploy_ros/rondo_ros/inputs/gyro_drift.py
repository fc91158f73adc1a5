"""The drift of a heading that comes from a gyro, measured whenever the robot stands still."""

import cmath
import math
from collections import deque
from itertools import pairwise
from typing import NamedTuple

from rondo_ros.inputs.rotations import Transform, forwards

WINDOW = 1.0
"""In seconds."""
STILL_METRES, STILL_RATE = 0.002, 0.003
"""In a window at rest it moves by less than the first, and turns more slowly than the second, in rad/s."""
MEMORY = 60.0
"""The estimate is of about the last so many seconds at rest."""
FASTEST, LONGEST_GAP = 10.0, 1.0
"""No pose changes by more than the first each second, in metres plus radians. A longer gap is a silence."""
AT_ZERO, LEAST_LEAP = 0.03, 0.05


class Mark(NamedTuple):
    stamp: float
    position: complex
    heading: complex

    def way_to(self, other: "Mark") -> float:
        return abs(other.position - self.position)

    def turn_to(self, other: "Mark") -> float:
        return cmath.phase(other.heading * self.heading.conjugate())

    def rests_until(self, other: "Mark") -> bool:
        return self.way_to(other) < STILL_METRES and abs(self.turn_to(other)) < STILL_RATE * (other.stamp - self.stamp)


class GyroDrift:
    """A TurtleBot3's odometry turns by 2° a minute on its own, which is half a metre after a walk of ten."""

    def __init__(self) -> None:
        self.correction = Transform()
        """From the driver's frame to one that does not turn with the drift."""
        self.resets = 0
        """How often the driver has begun its odometry anew."""
        self._turned = self._rested = 0.0
        self._last: Mark | None = None
        self._last_step = 0.0
        self.lose_time()

    def lose_time(self) -> None:
        """After the clock has jumped. What it has learned and corrected still holds."""
        self._timed = False
        self._marks: deque[Mark] = deque(maxlen=4)
        """At the ends of the last three windows."""

    @property
    def rate(self) -> float:
        """In rad/s."""
        return self._turned / self._rested if self._rested else 0.0

    def add(self, pose: Transform, stamp: float) -> None:
        """One of the driver's, in its own frame."""
        mark = Mark(stamp, complex(*pose.position[:2]), forwards(pose.orientation))
        last = self._last or mark
        seconds = stamp - last.stamp if self._timed else 0.0
        if self._is_reset(last, mark, seconds if self._timed else math.inf):
            self.correction, self.resets = Transform(), self.resets + 1
            self._marks.clear()
        else:
            self._turn_back(pose, self.rate * seconds)
        self._last, self._timed = mark, True
        if not self._marks or stamp - self._marks[-1].stamp >= WINDOW:
            self._marks.append(mark)
            self._learn()

    def _is_reset(self, last: Mark, mark: Mark, seconds: float) -> bool:
        """It has leapt further than any robot moves; or to zero, after a silence or by more than it was moving."""
        step, before = last.way_to(mark) + abs(last.turn_to(mark)), self._last_step
        self._last_step = step
        at_zero = abs(mark.position) + abs(cmath.phase(mark.heading)) < AT_ZERO
        if at_zero and step > LEAST_LEAP + (3 * before if seconds < LONGEST_GAP else 0):
            return True
        return step > LEAST_LEAP + FASTEST * min(seconds, LONGEST_GAP)

    def _turn_back(self, pose: Transform, angle: float) -> None:
        """About where the robot is, so that only its way from here on changes."""
        here = Transform(pose.position)
        turned = self.correction @ here @ Transform.planar(0, 0, -angle) @ here.inverse()
        self.correction = Transform.planar(*turned.position[:2], cmath.phase(forwards(turned.orientation)))

    def _learn(self) -> None:
        """From the middle one of three windows at rest, which holds no start or end of a turn."""
        windows = [*pairwise(self._marks)]
        if len(windows) == 3 and all(start.rests_until(end) for start, end in windows):
            start, end = windows[1]
            kept = math.exp((start.stamp - end.stamp) / MEMORY)
            self._turned = kept * self._turned + start.turn_to(end)
            self._rested = kept * self._rested + end.stamp - start.stamp
