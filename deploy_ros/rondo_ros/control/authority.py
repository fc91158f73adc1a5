"""Whether a policy node may command its robot, which it shares with operators and perhaps with other nodes."""

import math
from collections.abc import Iterator

from rondo_ros.control.intervention import PRESENT_SECONDS, Intervention
from rondo_ros.control.supervisor import Supervisor
from rondo_ros.control.watch import Answer, Pulse, unique_name
from rondo_ros.platforms.descent import Descent

STOP_SECONDS = 1.0
"""A disarmed node sends wheels stops for this long, and then leaves the robot to whoever else wants to drive it."""


class Authority:
    """It disarms the robot when someone else takes it. `steady` is in seconds, on a clock that cannot jump."""

    def __init__(self, supervisor: Supervisor, descent: Descent | None = None) -> None:
        self.name = unique_name("policy")
        self._supervisor, self._descent = supervisor, descent
        self._timeout = supervisor.deployment.timeout
        self._watchdogs: dict[str, float] = {}
        """When each last answered this node."""
        self._rivals: dict[str, float] = {}
        """When each other policy node last said that it is armed."""
        self._intervention: Intervention | None = None
        self._intervened = -math.inf
        self._given_way = False
        self._sending = False
        # At the start too, for a robot that an earlier node has left driving.
        self._stops_owed = STOP_SECONDS
        self._listened = 0.0

    def hear_answer(self, answer: Answer, steady: float) -> None:
        if self.name in answer.nodes:
            self._watchdogs[answer.watchdog] = self._supervisor.watchdog_heard = steady

    def hear_pulse(self, pulse: Pulse, steady: float) -> None:
        if pulse.node == self.name:
            return
        if not pulse.armed:
            self._rivals.pop(pulse.node, None)
            return
        self._rivals[pulse.node] = steady
        if self._supervisor.armed:
            self._disarm("another policy node has been armed under this robot's name")
        else:
            self._stops_owed = 0.0

    def hear_operator(self, intervention: Intervention, steady: float) -> None:
        """Give way. Wheels need one stop if this disarms them, since the policy's last command may have come later."""
        self._intervention, self._intervened = intervention, steady
        self._given_way, self._stops_owed = True, 0.0
        if self._descent:
            if intervention.kind == "command":
                self._descent.give_way()
            elif intervention.kind == "release" and self._descent.given_way:
                self._descent.abandon()
            else:  # One more velocity would cancel the operator's landing.
                self._descent.begin(brake=False)
        if self._supervisor.armed:
            self._disarm(str(intervention))

    def arm(self) -> None:
        """Call it as the supervisor is armed."""
        self._given_way, self._stops_owed, self._listened = False, STOP_SECONDS, math.inf

    def may_send(self, steady: float, connected: bool) -> bool:
        """Whether a step's command goes out, on wheels or legs. Ask once a step; `connected` is to the driver."""
        supervisor, period = self._supervisor, self._supervisor.deployment.period
        if supervisor.armed:
            self._sending = True
        elif supervisor.on_legs:
            self._sending = not self._given_way
        else:
            self._listened += period * connected
            self._sending = self._unopposed(steady) and (supervisor.emergency or self._stops_owed > 0)
            self._stops_owed -= period * (self._sending and connected)
        return self._sending

    def may_stop(self, steady: float) -> bool:
        """Whether a node that is ending sends a last stop."""
        return self._supervisor.armed or (self._unopposed(steady) and not self._operator_present(steady))

    @property
    def in_control(self) -> bool:
        supervisor = self._supervisor
        if self._descent:
            return supervisor.armed or self._descent.airborne
        if supervisor.on_legs:
            return supervisor.armed or not (self._given_way or supervisor.halted)
        return supervisor.armed or self._sending

    def pulse(self, steady: float) -> Pulse:
        watchdogs = tuple(name for name, heard in self._watchdogs.items() if steady - heard <= self._timeout)
        return Pulse(node=self.name, armed=self._supervisor.armed, in_control=self.in_control, watchdogs=watchdogs)

    def findings(self, steady: float) -> Iterator[str]:
        """For the pre-flight check."""
        if self._intervention and self._operator_present(steady):
            yield f"someone else is commanding the robot on {self._intervention.channel}; end that, such as a teleop"
        if self._rival_armed(steady):
            yield "another policy node is armed under this robot's name"

    def _disarm(self, reason: str) -> None:
        self._supervisor.disarm()
        self._supervisor.fault = reason

    def _unopposed(self, steady: float) -> bool:
        """A node that has just started listens first, in case another is driving."""
        return self._listened >= self._timeout and not self._rival_armed(steady)

    def _rival_armed(self, steady: float) -> bool:
        return any(steady - heard <= self._timeout for heard in self._rivals.values())

    def _operator_present(self, steady: float) -> bool:
        return steady - self._intervened < PRESENT_SECONDS
