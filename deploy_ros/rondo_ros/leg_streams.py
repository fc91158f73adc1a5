"""Two readings of a humanoid that are not simply a topic's newest value."""

import math
from collections import deque
from typing import Any

import numpy as np

from rondo_core.profile import Feed
from rondo_ros.fields import FieldMap
from rondo_ros.stream import Stream

ABSURD = 1e3
"""No twist is this large, in m/s or rad/s."""


class MeanStream(Stream):
    """An IMU's samples, averaged over the last `period`. Each stands for the time since the one before it."""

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


class TwistStream(Stream):
    """What a walker is told to do. Silence or nonsense is no fault: it stands, which is safer than a stop."""

    depth = 1  # A Twist has no stamp, so only the queue knows which is the newest.

    def __init__(self, topic: str, fields: FieldMap, period: float, timeout: float) -> None:
        settings = Feed(**fields.channel.model_dump(exclude={"fields", "joints"}), rate=1 / period)
        super().__init__(topic, settings, fields.read)
        self._timeout = timeout

    def wanted(self, now: float) -> np.ndarray:
        """Forward, left and turn."""
        return self.value if self.age(now) <= self._timeout and (abs(self.value) < ABSURD).all() else np.zeros(3)
