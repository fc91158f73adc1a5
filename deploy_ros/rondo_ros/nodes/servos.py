"""The driver of a robot on legs. Its targets are also told to the watchdogs, which may have to go on from them."""

from collections.abc import Iterator

import numpy as np
from rclpy.qos import QoSProfile
from std_msgs.msg import Float64MultiArray, MultiArrayDimension, MultiArrayLayout

from rondo_ros.nodes import topics
from rondo_ros.nodes.motors import Motors
from rondo_ros.nodes.node import RondoNode

TARGETS = "policy/targets"


class Servos(Motors):
    def __init__(self, node: RondoNode, watchdog: str | None = None) -> None:
        super().__init__(node, watchdog)
        self._sender = watchdog
        self._targets = node.create_publisher(Float64MultiArray, TARGETS, topics.NEWEST)
        self._inbox = topics.Inbox(node, Float64MultiArray, TARGETS, QoSProfile(depth=10)) if watchdog else None

    def send(self, command: np.ndarray) -> None:
        super().send(command)
        if command.size:
            labels = [MultiArrayDimension(label=self._sender, size=command.size)] if self._sender else []
            self._targets.publish(Float64MultiArray(layout=MultiArrayLayout(dim=labels), data=command.tolist()))

    def sent(self) -> Iterator[tuple[np.ndarray, str | None]]:
        for message in self._inbox.take() if self._inbox else ():
            yield np.array(message.data), message.layout.dim[0].label if message.layout.dim else None
