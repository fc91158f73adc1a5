"""One topic of a bag, as the values that it means."""

import math
import sys
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from rondo_core.camera import IMAGE
from rondo_core.errors import RondoError
from rondo_core.log.format import Entrant
from rondo_core.pictures import read_picture
from rondo_core.profile import OFFSET, CameraTopic, Channel
from rondo_core.readings import Signal
from rondo_replay.match.bags import wiring
from rondo_replay.match.bags.wiring import Wire, is_robot
from rondo_ros.config.fields import FieldMap
from rondo_ros.config.mocap import ARRAYS, Pose, StampedPose
from rondo_ros.inputs.arena_frame import ArenaFrame
from rondo_ros.inputs.repeats import REPEATED_POSE, Repeats
from rondo_ros.inputs.rotations import Transform
from rondo_ros.inputs.sightings import bystander_sighting, marker_sighting, point_of, pose_of
from rondo_ros.recording.recording import decode_decision
from rondo_ros.referee.state import MatchState

FRAME_WIDTH, FRAME_SECONDS = 80, 0.09
"""A camera's pictures are kept this small, and this far apart."""
COLUMNS = ("linear_x", "linear_y", "angular_z", "x", "y", "z")
"""The order in which policies have these."""


class Feed:
    """Each list has an entry for each message that could be read."""

    def __init__(self, topic: str, wire: Wire, pixels: bool) -> None:
        self.topic, self.wire, self._pixels = topic, wire, pixels
        self.order: list[int] = []
        """Its place among all the messages that are kept."""
        self.stamps: list[float] = []
        """By the sender's clock; NaN for none."""
        self.values: list[Any] = []
        self.columns: tuple[str, ...] = ()
        self.refused, self.complaint = 0, ""
        self._fields: FieldMap | None = None
        self._filmed = -math.inf
        readers: dict[str, Callable[[Any], Any]] = {
            wiring.DECISION: lambda message: decode_decision(message.data)[1:],
            wiring.ENTRANT: lambda message: Entrant.model_validate_json(message.data),
            wiring.REFEREE: lambda message: MatchState.model_validate_json(message.data),
            wiring.CLOCK: lambda message: _seconds(message.clock),
        }
        self._read = readers.get(wire.role, self._columns)

    @property
    def label(self) -> str:
        """Where its messages are."""
        return f"for {self.wire.body!r} on {self.topic}" if self.wire.type in ARRAYS else f"on {self.topic}"

    def add(self, order: int, received: float, decode: Callable[[], Any]) -> None:
        try:
            message = decode()
            value = self._frame(message, received) if self.wire.role == IMAGE else self._read(message)
        except Exception as error:  # A bad message surfaces as whatever zstd, CDR or pydantic happens to raise.
            self._refuse(error)
            return
        stamp = _seconds(message.header.stamp) if hasattr(message, "header") else 0.0
        if self.wire.role == wiring.DECISION:
            stamp, value = value
        self.order.append(order)
        self.stamps.append(stamp or math.nan)
        self.values.append(value)

    def _refuse(self, error: Exception) -> None:
        reason = str(error) if isinstance(error, RondoError) else "is damaged, or lacks a field that it should have"
        self.refused += 1
        self.complaint = self.complaint or reason

    def _columns(self, message: Any) -> np.ndarray:
        if fields := self._fields:
            return fields.read(message)
        channel = self.wire.settings
        assert isinstance(channel, Channel)
        mapped = {field.rstrip("]").partition("[")[2] for field in channel.fields}
        joints = [name.rpartition("/")[2] for name in channel.order or message.name] if channel.joints else []
        named = {column for terms in channel.fields.values() for column in terms} - {OFFSET}
        known = [column for column in COLUMNS if column in named]
        self.columns = tuple(
            dict.fromkeys([*(joint for joint in joints if joint not in mapped), *known, *sorted(named)])
        )
        signal = Signal(name=self.wire.role, shape=(len(self.columns),), columns=self.columns)
        self._fields = FieldMap(channel, signal, "the profile")
        return self._fields.read(message)

    def _frame(self, message: Any, received: float) -> np.ndarray:
        """The last one again, if this comes too soon after it."""
        if self.values and (not self._pixels or abs(received - self._filmed) < FRAME_SECONDS):
            return self.values[-1]
        picture = read_picture(message, (FRAME_WIDTH, 1))
        if isinstance(self.wire.settings, CameraTopic) and self.wire.settings.swap_red_blue:
            picture = picture[..., ::-1]
        width = min(FRAME_WIDTH, picture.shape[1])
        height = max(1, round(width * picture.shape[0] / picture.shape[1]))
        self._filmed = received
        size = self.values[0].shape[1::-1] if self.values else (width, height)
        return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


class PoseFeed(Feed):
    """Once it is placed, its values are rows for `MatchLog.add_poses`."""

    def __init__(self, topic: str, wire: Wire, pixels: bool) -> None:
        super().__init__(topic, wire, pixels)
        self.frames: list[str] = []
        """Each pose's `frame_id`."""
        self.frame = Transform()
        """Where the frame of the last pose that was placed lies in the arena's."""
        self._read = self._unplaced

    def place(self, frames: ArenaFrame | Transform) -> None:
        """Into the arena's frame, from the one that each pose names, or from one that all are in."""
        sight = bystander_sighting if is_robot(self.wire.body) else marker_sighting
        watched = self.wire.role == wiring.TRACKED and not getattr(self.wire.settings, "noiseless", False)
        repeats, kept, rows = Repeats(), [], []
        for index, (pose, name) in enumerate(zip(self.values, self.frames, strict=True)):
            try:
                self.frame = frames.locate(name) if isinstance(frames, ArenaFrame) else frames
                seen = sight(StampedPose(None, pose), self.frame)
                row = (*seen.point, *seen.orientation)
                if watched and repeats.frozen(row):
                    raise RondoError(REPEATED_POSE)
            except RondoError as error:
                self._refuse(error)
                continue
            kept.append(index)
            rows.append(row)
        self.order = [self.order[index] for index in kept]
        self.stamps = [self.stamps[index] for index in kept]
        self.values = rows

    def _unplaced(self, message: Any) -> Pose:
        pose = Pose(point_of(message), pose_of(message).orientation if is_robot(self.wire.body) else None)
        self.frames.append(sys.intern(message.header.frame_id))
        return pose


def _seconds(stamp: Any) -> float:
    return stamp.sec + stamp.nanosec * 1e-9
