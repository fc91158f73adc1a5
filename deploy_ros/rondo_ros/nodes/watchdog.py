"""The watchdog: a process of its own that stops the robot when the policy node is killed or hangs.

A TurtleBot3 keeps its last command for ever, so silence alone stops nothing.
"""

import math
import time

from std_msgs.msg import Empty

from rondo_ros.nodes import topics
from rondo_ros.nodes.diagnostics import ERROR, OK, Diagnostics
from rondo_ros.nodes.node import RondoNode
from rondo_ros.pilot import POLICY_HEARTBEAT, WATCHDOG_HEARTBEAT


class WatchdogNode(RondoNode):
    """It keeps real time even in simulation: a hung node is hung whatever /clock says."""

    def __init__(self) -> None:
        super().__init__()
        self._motors = topics.Motors(self, self.deployment.hardware(self.robot).command)
        self._diagnostics = Diagnostics(self)
        self._policy = topics.Inbox(self, Empty, POLICY_HEARTBEAT, topics.BEST_EFFORT)
        self._answer = self.create_publisher(Empty, WATCHDOG_HEARTBEAT, topics.BEST_EFFORT)
        self._heard = math.inf
        self.every(self.deployment.period / 2, self._watch)

    def close(self, reason: str) -> None:
        # A launch ends the watchdog as soon as the policy node dies, which is before any time-out.
        self._motors.stop()
        self._diagnostics.report(ERROR, f"stopped: {reason}")
        self._motors.stop_for_good()

    def _watch(self) -> None:
        if list(self._policy.take()):
            self._heard = time.monotonic()
            # Only ever in answer, and once a stop would reach the driver, so the policy node knows it is watched.
            if self._motors.publisher.get_subscription_count():
                self._answer.publish(Empty())
        if time.monotonic() - self._heard > self.deployment.timeout:
            self._motors.stop()
            self._diagnostics.report(ERROR, "stopped: the policy node is silent")
        else:
            self._diagnostics.report(OK, "watching" if self._heard < math.inf else "waiting for the policy node")
