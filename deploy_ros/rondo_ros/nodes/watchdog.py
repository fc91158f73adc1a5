"""The watchdog: a process of its own that stops the robot when the policy node is killed or hangs.

A TurtleBot3 keeps its last command for ever, so silence alone stops nothing. A humanoid would stay as it was,
perhaps on one leg, so the watchdog follows its targets and takes it to the crouch. A drone would
fall, so the watchdog lands it. Like the policy node, it gives way to an operator.
"""

import math
import time

import numpy as np
from rclpy.qos import QoSProfile
from std_msgs.msg import Empty, Float64MultiArray, MultiArrayDimension, MultiArrayLayout, String

from rondo_ros.control.intervention import PRESENT_SECONDS
from rondo_ros.control.supervisor import POLICY_TARGETS, WATCHDOG_HEARTBEAT
from rondo_ros.control.watch import ANSWER, PULSE, Answer, Pulse, Watch
from rondo_ros.nodes import topics
from rondo_ros.nodes.button import Button, open_latch
from rondo_ros.nodes.diagnostics import ERROR, OK, Diagnostics
from rondo_ros.nodes.motors import Motors
from rondo_ros.nodes.node import RondoNode
from rondo_ros.nodes.operators import Operators
from rondo_ros.nodes.pulses import JsonInbox
from rondo_ros.nodes.rotors import Rotors
from rondo_ros.platforms.descent import Rescue
from rondo_ros.platforms.failsafe import Failsafe

LANDING_PATIENCE = 10.0
"""A watchdog that is ending waits this long, in seconds, for a live policy node to land its drone."""


class WatchdogNode(RondoNode):
    """It keeps real time even in simulation: a hung node is hung whatever /clock says."""

    def __init__(self) -> None:
        super().__init__()
        deployment = self.deployment
        rotors = Rotors(self) if deployment.flight else None
        self._motors = rotors or Motors(self)
        self._descent = deployment.descent(self.robot, rotors) if rotors else None
        self._rescue = Rescue(self._descent, deployment.timeout) if self._descent else None
        self._diagnostics = Diagnostics(self)
        self._watch = Watch(deployment.timeout)
        self._pulses = JsonInbox(self, Pulse, PULSE)
        self._answer = self.create_publisher(String, ANSWER, topics.BEST_EFFORT)
        self._heartbeat = self.create_publisher(Empty, WATCHDOG_HEARTBEAT, topics.BEST_EFFORT)
        self._operators, self._operator_heard = Operators(self), -math.inf
        self._period, guard = deployment.period / 2, deployment.guard(self.robot)
        self._failsafe = Failsafe(guard, self._period, self._watch.name)
        self._targets = self._targets_out = None
        if guard.on_legs:
            self._targets = topics.Inbox(self, Float64MultiArray, POLICY_TARGETS, QoSProfile(depth=10))
            self._targets_out = self.create_publisher(Float64MultiArray, POLICY_TARGETS, topics.NEWEST)
        # For a policy node that is dead or hung when the button is pressed, and is then started again.
        self._latch = open_latch(self, f"{self.robot}.estop")
        self._button = Button(self, lambda: self._latch.set(True))
        self.every(self._period, self._tick)

    def close(self, reason: str) -> None:
        self._diagnostics.report(ERROR, f"stopped: {reason}")
        if not self._relieved():
            self._stop_for_good()
        self._latch.close()

    def _relieved(self) -> bool:
        """Whether the robot has another watchdog, and a policy node that is still alive to say so."""
        self._listen()
        began = time.monotonic()
        while self._watch.relieved(began - self.deployment.timeout):
            time.sleep(self._period)
            self._listen()
            if self._watch.relieved(began):
                return True
            if time.monotonic() - began > self.deployment.timeout:
                break
        return False

    def _stop_for_good(self) -> None:
        # A launch ends the watchdog as soon as the policy node dies, which is before any time-out.
        stop = self._watch.guarding or not self._operator_present
        if stop:
            self._motors.stop()
        deadline = time.monotonic() + self._failsafe.longest
        while not self._failsafe.finished and self._motors.connected and time.monotonic() < deadline:
            self._linger()
        # The policy node lands a drone once it misses the watchdog, unless it has died.
        deadline = time.monotonic() + self.deployment.timeout + LANDING_PATIENCE
        while self._rescue and (self._rescue.landing or (self._rescue.airborne and time.monotonic() < deadline)):
            if self._operator_present:
                break
            self._linger()
        if stop:
            self._motors.stop_for_good()

    def _linger(self) -> None:
        time.sleep(self._period)
        self._listen()
        self._bring_down()

    @property
    def _operator_present(self) -> bool:
        return time.monotonic() - self._operator_heard < PRESENT_SECONDS

    def _listen(self) -> tuple[str, ...]:
        """Returns the policy nodes that were heard."""
        pulses, steady = list(self._pulses.take()), time.monotonic()
        for pulse in pulses:
            if self._watch.hear(pulse, steady) and self._rescue:
                self._rescue.hear(pulse.in_control, steady)
        for message in self._targets.take() if self._targets else ():
            sender = message.layout.dim[0].label if message.layout.dim else None
            self._failsafe.hear(np.array(message.data), sender)
        if self._operators.poll():
            self._operator_heard = steady
            self._watch.stand_down(steady)
            if self._descent:
                self._descent.give_way()
        if self._operator_present:  # For a while, since the policy's last targets may come after the operator's.
            self._failsafe.forget()
        return tuple({pulse.node for pulse in pulses})

    def _bring_down(self) -> None:
        """The next step of a crouch or a landing, if one is due."""
        if self._rescue:
            self._rescue.tick(time.monotonic())
        if self._targets_out and (targets := self._failsafe.step()).size:
            self._motors.send(targets)
            layout = MultiArrayLayout(dim=[MultiArrayDimension(label=self._watch.name, size=targets.size)])
            self._targets_out.publish(Float64MultiArray(layout=layout, data=targets.tolist()))

    def _tick(self) -> None:
        nodes = self._listen()
        self._bring_down()
        # Only ever in answer, and once a stop would reach the driver, so the policy node knows it is watched.
        # A drone that the watchdog is landing gets no answer, so that its policy node does not fly on.
        if nodes and self._motors.connected and not (self._rescue and self._rescue.landing):
            self._answer.publish(String(data=Answer(watchdog=self._watch.name, nodes=nodes).model_dump_json()))
            self._heartbeat.publish(Empty())
        steady = time.monotonic()
        if self._watch.must_stop(steady):
            self._motors.stop()
            self._diagnostics.report(ERROR, "stopped: the policy node is silent")
        else:
            watching = self._watch.hears_a_node(steady)
            self._diagnostics.report(OK, "watching" if watching else "waiting for the policy node")
