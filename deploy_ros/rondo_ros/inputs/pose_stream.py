"""One body's poses, from a topic of its own or from an array that it shares."""

from collections.abc import Callable
from typing import Any

from rondo_core.errors import RondoError
from rondo_ros.config.deployment import PoseSource
from rondo_ros.config.mocap import ARRAYS, TF
from rondo_ros.inputs.arena_frame import ArenaFrame
from rondo_ros.inputs.gyro_drift import GyroDrift
from rondo_ros.inputs.repeats import REPEATED_POSE, Repeats
from rondo_ros.inputs.rotations import Transform
from rondo_ros.inputs.sightings import Sighting, pose_of, transform_of
from rondo_ros.inputs.stream import AHEAD_SECONDS, Stream, stamp_of

TF_DEPTH = 100
"""Every robot's own frames come on the same topic, between those of motion capture."""
MISSING_SECONDS = 0.5
"""A body that an array has left out for this long is reported as missing from it."""
LISTED_NAMES = 12


class PoseStream(Stream):
    """Its `value` is a `Sighting`. Drivers repeat a hidden body under fresh stamps, so a repeat is no news."""

    def __init__(self, source: PoseSource, frames: ArenaFrame, sight: Callable[[Any, Transform], Sighting]) -> None:
        self._source, self.frames, self._sight = source, frames, sight
        self._unpack = ARRAYS.get(source.settings.type)
        self.own_frame, self._drift = source.own_frame, GyroDrift()
        self.frame = self._origin = Transform.planar(*source.origin)
        """The pose in the arena of the frame that its messages are in."""
        self.frame_id: str | None = None
        super().__init__(source.topic, source.settings, self._sighting)
        if not source.settings.noiseless:
            self.watchers.append(self._unless_repeated)
        if source.settings.type == TF:
            self.depth, self.exclusive = TF_DEPTH, False

    @property
    def resets(self) -> int:
        """How often odometry that it corrects has begun anew."""
        return self._drift.resets

    def forget(self) -> None:
        super().forget()
        self._repeats = Repeats()
        self._drift.lose_time()
        self._others: dict[str, None] = {}

    def receive(self, message: Any, now: float) -> bool:
        if not self._unpack:
            return super().receive(message, now)
        for name, pose in self._unpack(message):
            if name == self._source.body:
                return super().receive(pose, now)
            if len(self._others) < LISTED_NAMES:
                self._others[name] = None
        if now - self.heard > MISSING_SECONDS:
            self.complaint = f"has no body '{self._source.body}'; it has {', '.join(self._others) or 'none'}"
        return False

    def _unless_repeated(self, value: Sighting, stamp: float) -> None:
        if self._repeats.frozen((*value.point, *value.orientation)):
            raise RondoError(REPEATED_POSE)

    def _sighting(self, message: Any) -> Sighting:
        self.frame_id = message.header.frame_id.lstrip("/")
        if self._source.drifts and self.stamp < (stamp := stamp_of(message)) <= self.heard + AHEAD_SECONDS:
            self._drift.add(transform_of(pose_of(message)), stamp)
            self.frame = self._origin @ self._drift.correction
        elif not self._source.own_frame:
            self.frame = self.frames.locate(message.header.frame_id)
        return self._sight(message, self.frame)
