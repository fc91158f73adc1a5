"""The watchdog: a process of its own that stops the robot when the policy node is killed or hangs.

A TurtleBot3 keeps its last command for ever, so silence alone stops nothing. A humanoid would stay as it was,
perhaps on one leg, so the watchdog follows its targets and takes it to the crouch. A drone would
fall, so the watchdog lands it.
"""

import math
import time

import numpy as np
from std_msgs.msg import Bool, Empty, Float64MultiArray

from rondo_ros.descent import Rescue
from rondo_ros.nodes import topics
from rondo_ros.nodes.diagnostics import ERROR, OK, Diagnostics
from rondo_ros.nodes.node import RondoNode
from rondo_ros.nodes.rotors import AIRBORNE, Rotors
from rondo_ros.pilot import POLICY_HEARTBEAT, POLICY_TARGETS, WATCHDOG_HEARTBEAT
from rondo_ros.takeover import Takeover

LANDING_PATIENCE = 10.0
"""A watchdog that is ending waits this long, in seconds, for a live policy node to land its drone."""


class WatchdogNode(RondoNode):
    """It keeps real time even in simulation: a hung node is hung whatever /clock says."""

    def __init__(self) -> None:
        super().__init__()
        rotors = Rotors(self) if self.deployment.flight else None
        self._motors = rotors or topics.Motors(self, self.deployment.hardware(self.robot).command)
        self._rescue = Rescue(self.deployment.descent(self.robot, rotors), self.deployment.timeout) if rotors else None
        self._airborne = topics.Inbox(self, Bool, AIRBORNE, topics.NEWEST) if rotors else None
        self._diagnostics = Diagnostics(self)
        self._policy = topics.Inbox(self, Empty, POLICY_HEARTBEAT, topics.BEST_EFFORT)
        self._answer = self.create_publisher(Empty, WATCHDOG_HEARTBEAT, topics.BEST_EFFORT)
        self._heard = math.inf
        self._period, guard = self.deployment.period / 2, self.deployment.guard(self.robot)
        self._takeover = Takeover(guard, self._period)
        self._targets = topics.Inbox(self, Float64MultiArray, POLICY_TARGETS, topics.NEWEST) if guard.on_legs else None
        self.every(self._period, self._watch)

    def close(self, reason: str) -> None:
        # A launch ends the watchdog as soon as the policy node dies, which is before any time-out.
        self._motors.stop()
        self._diagnostics.report(ERROR, f"stopped: {reason}")
        deadline = time.monotonic() + self._takeover.longest
        self._follow_targets()
        while not self._takeover.finished and self._motors.connected and time.monotonic() < deadline:
            time.sleep(self._period)
            self._follow_targets()
        # The policy node lands a drone once it misses the watchdog, unless it has died.
        deadline = time.monotonic() + self.deployment.timeout + LANDING_PATIENCE
        self._follow_flight()
        while self._rescue and (self._rescue.landing or (self._rescue.airborne and time.monotonic() < deadline)):
            time.sleep(self._period)
            self._follow_flight()
        self._motors.stop_for_good()

    def _follow_flight(self) -> None:
        if self._rescue and self._airborne:
            for message in self._airborne.take():
                self._rescue.hear(message.data, time.monotonic())
            self._rescue.tick(time.monotonic())

    def _follow_targets(self) -> None:
        if self._targets:
            for message in self._targets.take():
                self._takeover.hear(np.array(message.data))
            self._motors.send(self._takeover.step())

    def _watch(self) -> None:
        self._follow_targets()
        self._follow_flight()
        if list(self._policy.take()):
            self._heard = time.monotonic()
            # Only ever in answer, and once a stop would reach the driver, so the policy node knows it is watched.
            # A drone that the watchdog is landing gets no answer, so that its policy node does not fly on.
            if self._motors.connected and not (self._rescue and self._rescue.landing):
                self._answer.publish(Empty())
        if time.monotonic() - self._heard > self.deployment.timeout:
            self._motors.stop()
            self._diagnostics.report(ERROR, "stopped: the policy node is silent")
        else:
            self._diagnostics.report(OK, "watching" if self._heard < math.inf else "waiting for the policy node")
