"""The simulator node's side of a driver's or a tracker's topic."""

import math
from array import array
from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np
from builtin_interfaces.msg import Time

from rondo_core.profile import Feed
from rondo_ros.config.fields import FieldMap
from rondo_ros.nodes import topics
from rondo_ros.nodes.node import RondoNode


class SimPublisher:
    """A publisher that keeps to its topic's rate, to the nearest physics step."""

    def __init__(self, node: RondoNode, topic: str, settings: Feed) -> None:
        self.blank = topics.message_type(settings)
        """Makes an empty message."""
        self._publisher = node.create_publisher(self.blank, topic, topics.qos(settings, 10))
        self._rate, self._sent = settings.rate, -1
        self._readings: dict[str, FieldMap] = {}

    def carry(self, reading: str, fields: FieldMap) -> None:
        fields.check(self.blank())
        self._readings[reading] = fields

    def due(self, elapsed: float) -> bool:
        sent, self._sent = self._sent, math.floor(elapsed * self._rate + 1e-6)
        return self._sent != sent and self._publisher.get_subscription_count() > 0

    def send_readings(self, stamp: float, readings: Mapping[str, np.ndarray], robot: int) -> None:
        """Those that it carries, of arrays `[robot, ...]`."""
        message = self.blank()
        for reading, fields in self._readings.items():
            fields.write(readings[reading][robot], message)
        self.send(stamp, message)

    def send_imu(self, stamp: float, gyro: np.ndarray, force: np.ndarray) -> None:
        message = self.blank()
        for vector, values in ((message.angular_velocity, gyro), (message.linear_acceleration, force)):
            vector.x, vector.y, vector.z = values.tolist()
        self.send(stamp, message)

    def send_frame(self, stamp: float, frame: np.ndarray) -> None:
        message, (height, width, _) = self.blank(), frame.shape
        if hasattr(message, "format"):  # JPEG's blocks would ruin a picture this small.
            message.format, data = "rgb8; png compressed bgr8", cv2.imencode(".png", frame[..., ::-1])[1]
        else:
            message.encoding, message.height, message.width, message.step = "rgb8", height, width, 3 * width
            data = frame
        message.data = array("B", data.tobytes())
        self.send(stamp, message)

    def send(self, stamp: float, message: Any) -> None:
        if hasattr(message, "header"):
            message.header.stamp = ros_time(stamp)
        self._publisher.publish(message)


def ros_time(seconds: float) -> Time:
    sec, nanosec = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)
