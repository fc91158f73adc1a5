"""The topics on which policy nodes and watchdogs hear from each other."""

from collections.abc import Iterator
from typing import Generic

from pydantic import ValidationError
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import String

from rondo_core.settings import SettingsT
from rondo_ros.nodes import topics
from rondo_ros.nodes.node import RondoNode

SEVERAL = QoSProfile(depth=20, reliability=ReliabilityPolicy.BEST_EFFORT)
"""With room for every node in the namespace, so that an idle one's message does not displace another's."""


class JsonInbox(Generic[SettingsT]):
    def __init__(self, node: RondoNode, kind: type[SettingsT], topic: str) -> None:
        self._kind, self._topic, self._logger = kind, topic, node.get_logger()
        self._inbox = topics.Inbox(node, String, topic, SEVERAL)

    def take(self) -> Iterator[SettingsT]:
        for message in self._inbox.take():
            try:
                yield self._kind.model_validate_json(message.data)
            except ValidationError:
                self._logger.warning(f"{self._topic} holds nothing that this Rondo reads", once=True)
