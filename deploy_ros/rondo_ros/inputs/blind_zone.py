"""What may be too near to a lidar for it to see."""

import numpy as np

from rondo_ros.inputs.dead_reckoning import DeadReckoning
from rondo_ros.inputs.scan_stream import ScanStream

EDGE = 0.05
"""A return that vanishes within this many metres of the least range has probably come inside it."""
NEAR, DOUBT_SECONDS = 0.15, 2.0
"""One that vanishes within the first, in metres, may have left, and is kept only for the second."""
ENCLOSED = 0.7
"""With returns from this share of all bearings, something that had left would show what lies behind it."""
DEGREES = 2
"""A beam this near a return's bearing has passed through its place."""


class BlindZone:
    """Keeps a near return that later scans lack, until a beam passes through its place or the robot has moved away."""

    def __init__(self, stream: ScanStream, odometry: DeadReckoning) -> None:
        self._stream, self._odometry = stream, odometry
        self._points, self._stamps = np.empty(0, complex), np.empty(0)
        """The latest scan's and the kept ones, in the frame of the odometry; and when each was seen."""
        self._stamp = -np.inf

    def follow(self) -> None:
        """Take in the latest scan, if it is new."""
        stream, sweep = self._stream, self._stream.value
        if sweep is None:
            self._points, self._stamps = self._points[:0], self._stamps[:0]
        if sweep is None or stream.stamp == self._stamp:
            return
        self._stamp, fresh = stream.stamp, stream.points()
        new, old = (self._odometry.in_robot_frame(each, stream.stamp) - sweep.origin for each in (fresh, self._points))
        seen = np.zeros(360, bool)
        seen[(_bearings(new)[:, None] + np.arange(-DEGREES, DEGREES + 1)) % 360] = True
        doubtful = (stream.stamp - self._stamps < DOUBT_SECONDS) | (seen.mean() > ENCLOSED)
        reach = sweep.blind + np.where(doubtful, NEAR, EDGE)
        kept = (abs(old) < reach) & ~seen[_bearings(old)]
        self._points = np.concatenate([fresh, self._points[kept]])
        self._stamps = np.concatenate([np.full(len(fresh), stream.stamp), self._stamps[kept]])

    def returns(self, now: float) -> np.ndarray:
        """The latest scan's and the kept ones, in the robot's frame."""
        return self._odometry.in_robot_frame(self._points, now)


def _bearings(points: np.ndarray) -> np.ndarray:
    return np.rint(np.angle(points, deg=True)).astype(int) % 360
