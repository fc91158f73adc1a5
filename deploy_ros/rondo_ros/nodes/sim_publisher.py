"""The simulator node's side of a driver's or a tracker's topic."""

import math
from typing import Any

from builtin_interfaces.msg import Time

from rondo_core.profile import Feed
from rondo_ros.nodes import topics
from rondo_ros.nodes.node import RondoNode


class SimPublisher:
    """A publisher that keeps to its topic's rate, to the nearest physics step."""

    def __init__(self, node: RondoNode, topic: str, settings: Feed) -> None:
        self.blank = topics.message_type(settings)
        """Makes an empty message."""
        self._publisher = node.create_publisher(self.blank, topic, topics.qos(settings, 10))
        self._rate, self._sent = settings.rate, -1

    def due(self, elapsed: float) -> bool:
        sent, self._sent = self._sent, math.floor(elapsed * self._rate + 1e-6)
        return self._sent != sent and self._publisher.get_subscription_count() > 0

    def send(self, stamp: float, message: Any) -> None:
        if hasattr(message, "header"):
            message.header.stamp = ros_time(stamp)
        self._publisher.publish(message)


def ros_time(seconds: float) -> Time:
    sec, nanosec = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)
