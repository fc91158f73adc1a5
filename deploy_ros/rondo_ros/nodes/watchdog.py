"""The watchdog: a process of its own that stops the robot when the policy node is killed or hangs.

A TurtleBot3 keeps its last command for ever, so silence alone stops nothing. A humanoid would stay as it was,
perhaps on one leg, so the watchdog follows its targets and takes it to the crouch, or damps motors that take
gains. A drone would fall, so the watchdog lands it. Like the policy node, it gives way to an operator.
"""

import math
import time

from std_msgs.msg import Empty, String

from rondo_ros.control.supervisor import WATCHDOG_HEARTBEAT
from rondo_ros.control.watch import ANSWER, PULSE, Answer, Pulse, Watch
from rondo_ros.nodes import topics
from rondo_ros.nodes.button import Button, open_latch
from rondo_ros.nodes.diagnostics import ERROR, OK, Diagnostics
from rondo_ros.nodes.motor_driver import driver_of
from rondo_ros.nodes.node import RondoNode
from rondo_ros.nodes.operators import Operators
from rondo_ros.platforms.intervention import PRESENT_SECONDS
from rondo_ros.platforms.registry import platform_of


class WatchdogNode(RondoNode):
    """It keeps real time even in simulation: a hung node is hung whatever /clock says."""

    def __init__(self) -> None:
        super().__init__()
        deployment = self.deployment
        self._watch, self._period = Watch(deployment.timeout), deployment.period / 2
        self._motors = driver_of(self, self._watch.name)
        self._platform = platform_of(deployment, self.robot, self._motors, self.fail)
        self._failsafe = self._platform.failsafe(self._watch.name, self._period)
        self._diagnostics = Diagnostics(self)
        self._pulses = topics.JsonInbox(self, Pulse, PULSE)
        self._answer = self.create_publisher(String, ANSWER, topics.BEST_EFFORT)
        self._heartbeat = self.create_publisher(Empty, WATCHDOG_HEARTBEAT, topics.BEST_EFFORT)
        self._operators, self._operator_heard = Operators(self), -math.inf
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
        began = time.monotonic()
        try:
            if stop:
                self._platform.stop()
            while self._failsafe.pending(time.monotonic() - began, self._motors.connected, self._operator_present):
                time.sleep(self._period)
                self._listen()
                self._failsafe.tick(time.monotonic())
        finally:  # Whatever else goes wrong, Rondo's own stop is sent.
            self._motors.finish(stop)

    @property
    def _operator_present(self) -> bool:
        return time.monotonic() - self._operator_heard < PRESENT_SECONDS

    def _listen(self) -> tuple[str, ...]:
        """Returns the policy nodes that were heard."""
        pulses, steady = list(self._pulses.take()), time.monotonic()
        for pulse in pulses:
            if self._watch.hear(pulse, steady):
                self._failsafe.hear_pulse(pulse.in_control, steady)
        for command, sender in self._motors.sent():
            self._failsafe.hear_command(command, sender)
        if commanded := bool(self._operators.poll()):
            self._operator_heard = steady
            self._watch.stand_down(steady)
        if self._operator_present:
            self._failsafe.hear_operator(commanded)
        return tuple({pulse.node for pulse in pulses})

    def _tick(self) -> None:
        nodes = self._listen()
        self._failsafe.tick(time.monotonic())
        # Only ever in answer, and once a stop would reach the driver, so the policy node knows it is watched.
        # A drone that the watchdog is landing gets no answer, so that its policy node does not fly on.
        if nodes and self._motors.connected and not self._failsafe.committed:
            self._answer.publish(String(data=Answer(watchdog=self._watch.name, nodes=nodes).model_dump_json()))
            self._heartbeat.publish(Empty())
        steady = time.monotonic()
        if self._watch.must_stop(steady):
            self._platform.stop()
            self._diagnostics.report(ERROR, "stopped: the policy node is silent")
        else:
            watching = self._watch.hears_a_node(steady)
            self._diagnostics.report(OK, "watching" if watching else "waiting for the policy node")
