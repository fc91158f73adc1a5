"""A robot's command topic, as a node that also listens there has to use it."""

import math
import time
from collections.abc import Iterator

import numpy as np
from rclpy.duration import Duration
from std_msgs.msg import String

from rondo_core.errors import RondoError
from rondo_core.guard import NOTHING
from rondo_ros.nodes import topics
from rondo_ros.nodes.node import RondoNode
from rondo_ros.nodes.overhearing import Overhearing
from rondo_ros.platforms.intervention import RECEIPTS

LISTENERS = ("policy", "watchdog")
GRAPH_SECONDS = 0.2
"""ROS's graph is slow to ask, so a driver that it has shown is taken to be there for this long."""


class Motors:
    """It gives a receipt for each command, and does not take Rondo's own nodes for the driver."""

    overhearing: Overhearing | None = None
    """Of an operator's calls to the driver's services."""

    def __init__(self, node: RondoNode, watchdog: str | None = None) -> None:
        """`watchdog` is the node's name, if it is one."""
        fields = node.deployment.hardware(node.robot).command
        # Before the command's publisher, so that other nodes find it first.
        self._receipts = node.create_publisher(String, RECEIPTS, topics.NEWEST)
        self._node, self._fields, self._kind = node, fields, topics.message_type(fields.channel, fields)
        self._stop = NOTHING if node.deployment.flight else node.deployment.guard(node.robot).stop()
        self.publisher = node.create_publisher(
            self._kind, fields.channel.resolve(node.robot), topics.qos(fields.channel, 1)
        )
        self._topic, self._type = fields.channel.resolve(node.robot), fields.channel.type
        self._connected, self._asked = False, -math.inf

    @property
    def listening(self) -> bool:
        if not self._connected or time.monotonic() - self._asked > GRAPH_SECONDS:
            subscribers = self._node.get_subscriptions_info_by_topic(self._topic)
            ours = sum(each.node_name in LISTENERS and each.topic_type == self._type for each in subscribers)
            self._connected, self._asked = self.publisher.get_subscription_count() > ours, time.monotonic()
        return self._connected

    @property
    def connected(self) -> bool:
        """Whether a stop would reach the driver."""
        return self.listening

    def missing(self) -> Iterator[str]:
        """For the pre-flight check: what else the driver must offer."""
        yield from ()

    def send(self, command: np.ndarray) -> None:
        if not command.size:
            return
        self._give_receipt(self._topic)
        message = self._fields.write(command, self._kind())
        if hasattr(message, "header"):
            message.header.stamp = self._node.get_clock().now().to_msg()
        self.publisher.publish(message)

    def call(self, service: str) -> None:
        raise RondoError(f"only a drone's driver has services, such as '{service}'")

    def answered(self) -> bool:
        return True

    def sent(self) -> Iterator[tuple[np.ndarray, str | None]]:
        """For a watchdog: the commands that it may have to go on from, each with any watchdog that sent it."""
        yield from ()

    def announce(self, in_control: bool) -> None:
        """For a policy node, several times a control period."""

    def finish(self, stop: bool) -> None:
        """For a process that is about to end, and will not be there to send a lost message again.

        The `stop` is Rondo's own, whatever a lab's platform does. A crouch or a landing takes more than a message.
        """
        for _ in range(3 * stop):
            self.send(self._stop)
            time.sleep(0.02)
        self.publisher.wait_for_all_acked(Duration(seconds=0.3))

    def _give_receipt(self, channel: str) -> None:
        self._receipts.publish(String(data=channel))


def others_subscribed(node: RondoNode, topic: str) -> list:
    """A topic's subscribers, without Rondo's own, which listen for an operator."""
    return [each for each in node.get_subscriptions_info_by_topic(topic) if each.node_name not in LISTENERS]
