"""The emergency stop's button: `true` on /estop, whatever its publisher's QoS."""

from collections.abc import Callable

from rclpy.qos import DurabilityPolicy
from std_msgs.msg import Bool

from rondo_ros.control.latch import Latch, latch_paths
from rondo_ros.nodes import topics
from rondo_ros.nodes.node import RondoNode


def open_latch(node: RondoNode, name: str) -> Latch:
    return Latch(*latch_paths(name, node.deployment.options.use_sim_time))


class Button:
    def __init__(self, node: RondoNode, pressed: Callable[[], None]) -> None:
        self._node, self._pressed = node, pressed
        # Twice, because a reliable subscriber hears nothing from a best-effort button.
        for profile in (10, topics.BEST_EFFORT):
            node.create_subscription(Bool, topics.TEAM_ESTOP, self._receive, profile)
        self._timer = node.every(0.5, self._look_for_a_held_button)

    def _look_for_a_held_button(self) -> None:
        """A transient-local one also tells a node that starts later. Any other would warn of such a subscriber."""
        publishers = self._node.get_publishers_info_by_topic(topics.TEAM_ESTOP)
        if any(each.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for each in publishers):
            self._node.create_subscription(Bool, topics.TEAM_ESTOP, self._receive, topics.LATCHED)
            self._timer.cancel()

    def _receive(self, message: Bool) -> None:
        if message.data:  # Letting go of it releases nothing.
            self._pressed()
