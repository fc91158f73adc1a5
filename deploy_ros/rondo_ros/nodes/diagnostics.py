"""A node's status on /diagnostics: once a second, and at once when it changes."""

import math
import time
from collections.abc import Callable, Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from rondo_ros.nodes.node import RondoNode

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR


class Diagnostics:
    def __init__(self, node: RondoNode) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._last: tuple[bytes, str] | None = None
        self._sent = -math.inf

    def report(self, level: bytes, message: str, values: Callable[[], Mapping[str, object]] = dict) -> None:
        """Cheap to call often: `values` is only worked out when something is sent."""
        changed = (level, message) != self._last
        if not changed and time.monotonic() - self._sent < 1:
            return
        self._last, self._sent = (level, message), time.monotonic()
        node = self._node
        status = DiagnosticStatus(
            level=level,
            name=node.get_fully_qualified_name(),
            message=message,
            hardware_id=node.robot,
            values=[KeyValue(key=key, value=str(value)) for key, value in values().items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = node.get_clock().now().to_msg()
        self._publisher.publish(array)
        # rclpy ties a severity to each line that logs.
        if changed and level == OK:
            node.get_logger().info(message)
        elif changed:
            node.get_logger().warning(message)
