"""A robot's command topic, as a node that also listens there has to use it."""

import math
import time

import numpy as np
from std_msgs.msg import String

from rondo_ros.intervention import RECEIPTS
from rondo_ros.nodes import topics
from rondo_ros.nodes.node import RondoNode

LISTENERS = ("policy", "watchdog")
GRAPH_SECONDS = 0.2
"""ROS's graph is slow to ask, so a driver that it has shown is taken to be there for this long."""


class Motors(topics.Motors):
    """It gives a receipt for each command, and does not take Rondo's own nodes for the driver."""

    def __init__(self, node: RondoNode) -> None:
        fields = node.deployment.hardware(node.robot).command
        # Before the command's publisher, so that other nodes find it first.
        self._receipts = node.create_publisher(String, RECEIPTS, topics.NEWEST)
        super().__init__(node, fields)
        self._topic, self._type = fields.channel.resolve(node.robot), fields.channel.type
        self._connected, self._asked = False, -math.inf

    @property
    def connected(self) -> bool:
        if not self._connected or time.monotonic() - self._asked > GRAPH_SECONDS:
            subscribers = self._node.get_subscriptions_info_by_topic(self._topic)
            ours = sum(each.node_name in LISTENERS and each.topic_type == self._type for each in subscribers)
            self._connected, self._asked = self.publisher.get_subscription_count() > ours, time.monotonic()
        return self._connected

    def send(self, command: np.ndarray) -> None:
        if command.size:
            self._give_receipt(self._topic)
            super().send(command)

    def _give_receipt(self, channel: str) -> None:
        self._receipts.publish(String(data=channel))


def others_subscribed(node: RondoNode, topic: str) -> list:
    """A topic's subscribers, without Rondo's own, which listen for an operator."""
    return [each for each in node.get_subscriptions_info_by_topic(topic) if each.node_name not in LISTENERS]
