"""An IMU's topic. A driver that has lost the IMU repeats it under fresh stamps, so a repeat is no news."""

import math
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.profile import Feed
from rondo_ros.config.fields import FieldMap
from rondo_ros.inputs.repeats import Repeats
from rondo_ros.inputs.stream import Stream


class ImuStream(Stream):
    """By default its `value` is the gyro's x, y and z, and then the accelerometer's."""

    depth = 8

    def __init__(self, topic: str, settings: Feed, decode: Callable[[Any], np.ndarray] | None = None) -> None:
        super().__init__(topic, settings, decode or _inertial)
        self.watchers.append(self._unless_repeated)

    def forget(self) -> None:
        super().forget()
        self._repeats = Repeats()

    def _unless_repeated(self, value: np.ndarray, stamp: float) -> None:
        if self._repeats.frozen(value.tolist()):
            raise RondoError("repeats one sample exactly: the IMU or its bus is dead")


class MeanStream(ImuStream):
    """One of its readings, averaged over the last `period`. Each sample stands for the time since the one before."""

    def __init__(self, topic: str, settings: Feed, fields: FieldMap, period: float) -> None:
        super().__init__(topic, settings, fields.read)
        self._period, self.depth = period, 2 * math.ceil(settings.rate * period)

    def forget(self) -> None:
        super().forget()
        self._samples: deque[tuple[float, np.ndarray]] = deque()

    def receive(self, message: Any, now: float) -> bool:
        if news := super().receive(message, now):
            self._samples.append((self.stamp, self.value))
            while self._samples[0][0] <= self.stamp - self._period:
                self._samples.popleft()
        return news

    def reading(self) -> np.ndarray | None:
        if not self._samples:
            return None
        stamps, values = zip(*self._samples, strict=True)
        shares = np.diff(np.subtract(stamps, self.stamp), prepend=-self._period) / self._period
        with np.errstate(all="ignore"):  # What is not finite is the guard's to report.
            return shares @ np.array(values)


def _inertial(message: Any) -> np.ndarray:
    gyro, force = message.angular_velocity, message.linear_acceleration
    values = np.array([gyro.x, gyro.y, gyro.z, force.x, force.y, force.z])
    if not (np.isfinite(values).all() and values[3:].any()):
        raise RondoError("gives no force, or one that is not finite")
    return values
