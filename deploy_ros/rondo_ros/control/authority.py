"""Whether a policy node may command its robot, which it shares with operators and perhaps with other nodes."""

import math
from collections.abc import Iterator

from rondo_ros.control.supervisor import Supervisor
from rondo_ros.control.watch import Answer, Pulse, unique_name
from rondo_ros.platforms.intervention import PRESENT_SECONDS, Intervention


class Authority:
    """It disarms the robot when someone else takes it. `steady` is in seconds, on a clock that cannot jump."""

    def __init__(self, supervisor: Supervisor) -> None:
        self.name = unique_name("policy")
        self._supervisor, self._platform = supervisor, supervisor.platform
        self._timeout = supervisor.deployment.timeout
        self._watchdogs: dict[str, float] = {}
        """When each last answered this node."""
        self._rivals: dict[str, float] = {}
        """When each other policy node last said that it is armed."""
        self._intervention: Intervention | None = None
        self._intervened = -math.inf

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
            self._platform.give_way(None)

    def hear_operator(self, intervention: Intervention, steady: float) -> None:
        """Give way. Wheels need one stop if this disarms them, since the policy's last command may have come later."""
        if not self._platform.heeds(intervention):
            return
        self._intervention, self._intervened = intervention, steady
        self._platform.give_way(intervention)
        if self._supervisor.armed:
            self._disarm(str(intervention))

    def may_send(self, steady: float, connected: bool) -> bool:
        """Whether a step's command goes out. Ask once a step; `connected` is to the driver."""
        supervisor = self._supervisor
        return self._platform.may_send(supervisor.armed, supervisor.emergency, self._rival_armed(steady), connected)

    def may_stop(self, steady: float) -> bool:
        """Whether a node that is ending sends a last stop."""
        unopposed = self._platform.may_stop(self._rival_armed(steady)) and not self._operator_present(steady)
        return self._supervisor.armed or unopposed

    @property
    def in_control(self) -> bool:
        return self._supervisor.armed or self._platform.stopping(self._supervisor.controller.last_command)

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

    def _rival_armed(self, steady: float) -> bool:
        return any(steady - heard <= self._timeout for heard in self._rivals.values())

    def _operator_present(self, steady: float) -> bool:
        return steady - self._intervened < PRESENT_SECONDS
