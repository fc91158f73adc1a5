"""A camera's topic: the newest picture, made into a frame only when one is asked for."""

import math
from typing import Any

import cv2
import numpy as np

from rondo_core.errors import RondoError
from rondo_core.frames import Framer
from rondo_core.profile import CameraTopic
from rondo_ros.stream import Stream


class CameraStream(Stream):
    """Its `value` is the message. A picture that repeats the last is no news, so a frozen camera goes stale."""

    def __init__(self, topic: str, settings: CameraTopic, framer: Framer) -> None:
        super().__init__(topic, settings, (lambda message: message) if settings.noiseless else self._unless_repeated)
        self.framer = framer
        cv2.setNumThreads(1)  # A control step must not wait for a thread that has no core.

    def forget(self) -> None:
        super().forget()
        self._frame: np.ndarray | None = None
        self._frame_stamp = self._tried_stamp = -math.inf

    def reading(self) -> np.ndarray | None:
        """The frame of the newest picture or, if that is of no use, the last good one."""
        if self._tried_stamp != self.stamp:
            self._tried_stamp = self.stamp
            try:
                self._frame, self._frame_stamp = self.framer.frame(self.value), self.stamp
            except RondoError as error:
                self.complaint = str(error)
        return self._frame

    def age(self, now: float) -> float:
        """A picture that has not been tried counts as good if the last one was."""
        return now - (self.stamp if self._tried_stamp == self._frame_stamp else self._frame_stamp)

    def _unless_repeated(self, message: Any) -> Any:
        # A real sensor's noise makes every picture differ, even of a still scene.
        if self.value is not None and message.data == self.value.data:
            raise RondoError("repeats one picture, byte for byte: the camera is frozen or covered")
        return message
