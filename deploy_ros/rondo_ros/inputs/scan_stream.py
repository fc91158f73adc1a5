"""A lidar's topic: any LaserScan, as points about the robot."""

import math
from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.lidar import MOST_BEAMS
from rondo_core.profile import ScanTopic
from rondo_ros.inputs.dead_reckoning import DeadReckoning
from rondo_ros.inputs.rotations import Transform, rotate
from rondo_ros.inputs.stream import Stream
from rondo_ros.inputs.transform_tree import STATIC_TRANSFORMS, TransformTree

BASE_FRAMES = ("base_footprint", "base_link")
LONGEST_SWEEP = 1.0
"""In seconds. A `time_increment` that makes one longer is not believed."""
FLOOR = 0.02
"""A tilted lidar's returns from under this height are the floor's, in metres."""
WELL_FILLED, COLLAPSE, REMEMBERED_SCANS = 0.2, 0.1, 10
"""A lidar that lately had returns on the first share of its beams has failed if it keeps only the second of them."""


@dataclass(frozen=True)
class Sweep:
    """One scan, in the robot's frame as that was when each beam was taken. Points are x + iy."""

    returns: np.ndarray
    times: np.ndarray
    """Of each return, in seconds after the stamp."""
    ends: float
    """Likewise, of the last beam."""
    origin: complex
    """Where the lidar is."""
    blind: float
    """Its least range."""


class ScanStream(Stream):
    """Its `value` is a `Sweep`. A scan that repeats the last is no news, so a frozen lidar goes stale."""

    settings: ScanTopic

    def __init__(self, topic: str, settings: ScanTopic, transforms: TransformTree, odometry: DeadReckoning) -> None:
        self.own_transforms = TransformTree()
        """Those in the robot's namespace. They come first, since robots may share the names of their frames."""
        self._transforms, self._odometry = transforms, odometry
        super().__init__(topic, settings, self._sweep)

    def forget(self) -> None:
        super().forget()
        self._odometry.forget()
        self._ranges = b""
        self._fills: deque[float] = deque(maxlen=REMEMBERED_SCANS)
        self._points, self._placed = np.empty(0, complex), -math.inf

    def expect_anything(self) -> None:
        """The robot may have been carried into the open."""
        self._fills.clear()

    def points(self) -> np.ndarray:
        """The latest scan's returns, in the frame of the odometry."""
        if self.stamp > self._placed:  # Not on arrival, when the odometry of its last beams may still be on its way.
            positions, headings = self._odometry.poses(self.stamp + self.value.times)
            self._points, self._placed = positions + headings * self.value.returns, self.stamp
        return self._points

    def returns(self, now: float) -> np.ndarray:
        """Where they lie in the robot's frame at that time, if they have stood still."""
        return self._odometry.in_robot_frame(self.points(), now)

    def age(self, now: float) -> float:
        """From when the next scan was due."""
        return max(0.0, super().age(now) - self._ends - 1 / self.settings.rate)

    def lag(self, now: float) -> float:
        return max(0.0, super().lag(now) - self._ends)

    @property
    def _ends(self) -> float:
        return self.value.ends if self.value else 0.0

    def _sweep(self, message: Any) -> Sweep:
        settings, ranges = self.settings, np.asarray(message.ranges, np.float32)
        if not 0 < len(ranges) <= MOST_BEAMS:
            raise RondoError(f"has {len(ranges):,} beams, and should have from 1 to {MOST_BEAMS:,}")
        if not (math.isfinite(message.angle_min) and 0 < abs(message.angle_increment) < math.inf):
            raise RondoError("has no usable angle_min and angle_increment")
        if not message.range_max > (blind := max(settings.range_min, message.range_min)):
            raise RondoError(f"has a range_max of {message.range_max:g} m, which leaves it nothing to see")
        mount, beams = self._mount(message.header.frame_id.lstrip("/")), np.arange(len(ranges))
        # REP 117 has -inf for what is too near to measure. Zeros, NaN and +inf are all in use for no return.
        lengths = np.where(ranges == -np.inf, blind, ranges)
        valid = (lengths > 0) & (lengths >= blind) & (lengths <= message.range_max) & np.isfinite(lengths)
        self._require_working(ranges.tobytes(), float(valid.mean()))

        flat = lengths[valid] * np.exp(1j * (message.angle_min + message.angle_increment * beams[valid]))
        ahead, left = (np.array(rotate(mount.orientation, axis)) for axis in ((1, 0, 0), (0, 1, 0)))
        x, y, z = (mount.position + flat.real[:, None] * ahead + flat.imag[:, None] * left).T
        solid = z > min(FLOOR, mount.position[2] - FLOOR)
        tick = message.time_increment if 0 < message.time_increment * len(ranges) <= LONGEST_SWEEP else 0.0
        ends = 0.0 if settings.stamp == "last" else tick * beams[-1]
        times = ends - tick * (beams if settings.reversed else beams[::-1])
        origin = complex(*mount.position[:2])
        return Sweep((x + 1j * y)[solid], times[valid][solid], ends, origin, blind)

    def _mount(self, frame: str) -> Transform:
        for tree in (self.own_transforms, self._transforms):
            if bases := [pose for name, pose in tree.lineage(frame) if name.rpartition("/")[2] in BASE_FRAMES]:
                return bases[-1]
        if self.settings.mount is None:
            raise RondoError(
                f"is in the frame '{frame}', and nothing tells where that is on the robot; publish its transform from "
                f"base_link on {STATIC_TRANSFORMS}, or give the profile's scan a `mount`"
            )
        return Transform.planar(*self.settings.mount)

    def _require_working(self, ranges: bytes, filled: float) -> None:
        """In the open, every scan is empty. Otherwise a real lidar's noise makes each one differ."""
        usual = max(self._fills, default=0)
        if usual > WELL_FILLED and filled < COLLAPSE * usual:
            raise RondoError("has lost nearly all its returns at once: the lidar is covered, or has stopped")
        if filled and ranges == self._ranges and not self.settings.noiseless:
            raise RondoError("repeats one scan exactly: the lidar is frozen")
        self._ranges = ranges
        self._fills.append(filled)
