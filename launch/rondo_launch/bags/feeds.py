"""One topic of a bag, as the values that it means."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

from rondo_core.camera import IMAGE
from rondo_core.errors import RondoError
from rondo_core.log.format import Entrant
from rondo_core.pictures import read_picture
from rondo_core.profile import OFFSET, Channel
from rondo_core.readings import Signal
from rondo_core.rules import BALL
from rondo_launch.bags import wiring
from rondo_launch.bags.wiring import Wire
from rondo_ros.bodies import point_of, spatial_pose
from rondo_ros.fields import FieldMap
from rondo_ros.match import MatchState
from rondo_ros.recording import decode_decision

FRAME_WIDTH, FRAME_SECONDS = 80, 0.09
"""A camera's pictures are kept this small, and this far apart."""
COLUMNS = ("linear_x", "linear_y", "angular_z", "x", "y", "z")
"""The order in which policies have these."""


class Feed:
    """Each list has an entry for each message that could be read."""

    def __init__(self, topic: str, wire: Wire, origin: tuple[float, float, float], pixels: bool) -> None:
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
            wiring.TRACKED: _ball if wire.body == BALL else partial(_pose, origin=(0.0, 0.0, 0.0)),
            wiring.OWN_POSE: partial(_pose, origin=origin),
            wiring.DECISION: lambda message: decode_decision(message.data)[1:],
            wiring.ENTRANT: lambda message: Entrant.model_validate_json(message.data),
            wiring.REFEREE: lambda message: MatchState.model_validate_json(message.data),
            wiring.CLOCK: lambda message: _seconds(message.clock),
        }
        self._read = readers.get(wire.role, self._columns)

    def add(self, order: int, received: float, decode: Callable[[], Any]) -> None:
        try:
            message = decode()
            value = self._frame(message, received) if self.wire.role == IMAGE else self._read(message)
        except Exception as error:  # A bad message surfaces as whatever zstd, CDR or pydantic happens to raise.
            reason = str(error) if isinstance(error, RondoError) else "is damaged, or lacks a field that it should have"
            self.refused, self.complaint = self.refused + 1, self.complaint or reason
            return
        stamp = _seconds(message.header.stamp) if hasattr(message, "header") else 0.0
        if self.wire.role == wiring.DECISION:
            stamp, value = value
        self.order.append(order)
        self.stamps.append(stamp or math.nan)
        self.values.append(value)

    def _columns(self, message: Any) -> np.ndarray:
        if fields := self._fields:
            return fields.read(message)
        channel = self.wire.settings
        assert isinstance(channel, Channel)
        mapped = {field.rstrip("]").partition("[")[2] for field in channel.fields}
        joints = [name.rpartition("/")[2] for name in message.name] if channel.joints else []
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
        width = min(FRAME_WIDTH, picture.shape[1])
        height = max(1, round(width * picture.shape[0] / picture.shape[1]))
        self._filmed = received
        size = self.values[0].shape[1::-1] if self.values else (width, height)
        return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def _seconds(stamp: Any) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


def _pose(message: Any, origin: tuple[float, float, float]) -> tuple[float, ...]:
    """A row for `MatchLog.add_poses`."""
    position, _, height, orientation = spatial_pose(message, origin)
    return position.real, position.imag, height, *(orientation or ())


def _ball(message: Any) -> tuple[float, ...]:
    point = point_of(message)
    return point.x, point.y, point.z, 1.0, 0.0, 0.0, 0.0
