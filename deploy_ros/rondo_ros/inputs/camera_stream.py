"""A camera's topic: the newest picture, made into a frame only when one is asked for."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import cv2
import numpy as np

from rondo_core.errors import RondoError
from rondo_core.frames import Framer
from rondo_core.profile import CameraTopic
from rondo_ros.inputs.stream import Stream

MAX_OFFSET = 1.2
"""In seconds. usb_cam 0.8.1 stamps its pictures up to 1 s early, and they take a little longer to arrive."""
RESTART_SECONDS = 0.5
"""After a silence this long, the driver may have been started again, with another offset."""
LATE_SECONDS = 0.25
"""A picture that takes this much longer than the quickest is worth naming as the cause of a stop."""
SETTLE_SECONDS = 3.0
"""A larger offset is believed only after this long. If it is a backlog instead, that has by then disarmed the robot."""


class StampOffset:
    """Estimates the constant by which a driver's stamps are early, as the least time from stamp to arrival.

    It does not rise while pictures keep coming, so any delay that builds up counts in full.
    """

    def __init__(self) -> None:
        self.least = self._least_since_silence = math.inf
        self._last_arrival, self._settles = -math.inf, math.inf

    @property
    def seconds(self) -> float:
        """0 for one that no driver explains: the clocks are apart then, or the pictures are really old."""
        return self.least if 0 < self.least <= MAX_OFFSET else 0.0

    def update(self, stamp: float, now: float) -> None:
        if abs(now - self._last_arrival) > RESTART_SECONDS:  # A clock that is set also changes the offset.
            self._least_since_silence, self._settles = math.inf, now + SETTLE_SECONDS
        self._last_arrival = now
        self._least_since_silence = min(self._least_since_silence, now - stamp)
        self.least = self._least_since_silence if now >= self._settles else min(self.least, now - stamp)


class CameraStream(Stream):
    """Its `value` is the message. A picture that repeats the last is no news, so a frozen camera goes stale.

    Its `age` and `lag` leave out the stamps' constant offset.
    """

    def __init__(self, topic: str, settings: CameraTopic, framer: Framer, others: Sequence[str] = ()) -> None:
        """`others` are the topics of other drivers, for when `topic` has no publisher."""
        super().__init__(topic, settings, (lambda message: message) if settings.noiseless else self._unless_repeated)
        self.framer, self._topics = framer, (topic, *others)
        self._swap_red_blue = settings.swap_red_blue
        self._offset = StampOffset()
        cv2.setNumThreads(1)  # A control step must not wait for a thread that has no core.

    @property
    def others(self) -> list[str]:
        return [topic for topic in self._topics if topic != self.topic]

    def choose_topic(self, published: Callable[[str], bool]) -> bool:
        """Turn to the first that is published, and say whether that is another than before."""
        before, self.topic = self.topic, next(filter(published, self._topics), self._topics[0])
        if self.topic != before:
            self._offset = StampOffset()
            self.forget()
        return self.topic != before

    def forget(self) -> None:
        super().forget()
        self._frame: np.ndarray | None = None
        self._frame_stamp = self._tried_stamp = -math.inf

    def receive(self, message: Any, now: float) -> bool:
        if not super().receive(message, now):
            return False
        self._offset.update(self.stamp, now)
        if (delay := now - self.stamp - self._offset.least) > LATE_SECONDS:
            self.complaint = f"has fallen {delay:.2f} s behind; lower its size or its rate, and restart its driver"
        return True

    def reading(self) -> np.ndarray | None:
        """The frame of the newest picture or, if that is of no use, the last good one."""
        if self._tried_stamp != self.stamp:
            self._tried_stamp = self.stamp
            try:
                self._frame, self._frame_stamp = self.framer.frame(self.value, self._swap_red_blue), self.stamp
            except RondoError as error:
                self.complaint = str(error)
        return self._frame

    def age(self, now: float) -> float:
        """A picture that has not been tried counts as good if the last one was."""
        stamp = self.stamp if self._tried_stamp == self._frame_stamp else self._frame_stamp
        return now - stamp - self._offset.seconds

    def lag(self, now: float) -> float:
        return max(0.0, super().lag(now) - self._offset.seconds)

    def _unless_repeated(self, message: Any) -> Any:
        # A real sensor's noise makes every picture differ, even of a still scene.
        if self.value is not None and message.data == self.value.data:
            raise RondoError("repeats one picture, byte for byte: the camera is frozen or covered")
        return message
