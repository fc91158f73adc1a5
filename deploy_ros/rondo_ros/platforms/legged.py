"""On legs, arming ramps a robot to its stance, and a stop to its crouch. The guard makes those targets."""

import math
from collections.abc import Callable, Collection, Iterator

import numpy as np

from rondo_core.controller import JOINT_ANGLES
from rondo_core.guard import NOTHING, Guard
from rondo_core.readings import Readings
from rondo_ros.config.deployment import Deployment
from rondo_ros.platforms.intervention import Intervention
from rondo_ros.platforms.platform import Driver, Failsafe, Platform
from rondo_ros.platforms.plausibility.legs import LegMonitor, ServoBus
from rondo_ros.platforms.routine import LegRoutine
from rondo_ros.referee.state import MatchState

OVERREACH = 0.25
"""A joint this far out of its range, in radians, keeps it from arming: its first target would be a leap."""
LAG = 0.5
"""No servo that obeys is this far from a target that stands still or creeps, in radians."""


class LeggedPlatform(Platform):
    routine_class = LegRoutine

    def __init__(self, deployment: Deployment, name: str, driver: Driver) -> None:
        super().__init__(deployment, name, driver)
        self._joints, self._joint_names = self.sensors[JOINT_ANGLES], self.hardware.spec.outputs[0].columns
        self._bus, self._given_way = ServoBus(self._joints), False

    def objection(self, readings: Readings) -> str | None:
        if (angles := self._joints.value) is not None:
            beyond = abs(angles - self.guard.within_range(angles))
            if beyond.max() > OVERREACH:
                joint, angle = self._joint_names[beyond.argmax()], angles[beyond.argmax()]
                mend = "move it, or check the profile's signs and units"
                return f"{joint} is at {angle:.2f} rad, outside its range; {mend}"
        return super().objection(readings)

    def arm(self) -> None:
        super().arm()
        self._bus.reset()
        self._given_way = False

    def posture(self) -> Readings:
        return {} if self._joints.value is None else {JOINT_ANGLES: self._joints.value}

    def vital_while_waiting(self, sources: Collection[str]) -> Collection[str]:
        """People carry robots about between matches, so its pose does not matter yet."""
        return [source for source in sources if source not in ("pose", "referee")]

    def danger(self, now: float, command: np.ndarray, armed: bool, match: MatchState) -> str | None:
        dead = self._bus.fault(now, command) if armed else None
        return dead or super().danger(now, command, armed, match)

    def concerns(self, command: np.ndarray) -> Iterator[str]:
        if self._joints.value is not None and command.size and (lag := abs(command - self._joints.value)).max() > LAG:
            joint = self._joint_names[lag.argmax()]
            yield f"{joint} does not follow its target; is it blocked, or is its torque off?"

    def may_send(self, armed: bool, emergency: bool, contested: bool, connected: bool) -> bool:
        return armed or not self._given_way

    def may_stop(self, contested: bool) -> bool:
        return False

    def stopping(self, command: np.ndarray) -> bool:
        return not (self._given_way or self.guard.halted(command))

    def needs_the_node(self, command: np.ndarray, connected: bool) -> bool:
        return connected and self.stopping(command)

    def give_way(self, intervention: Intervention | None) -> None:
        self._given_way |= intervention is not None

    def failsafe(self, watchdog: str, period: float) -> Failsafe:
        return Crouch(self.guard, period, watchdog, self.send)

    def _new_monitor(self) -> LegMonitor:
        return LegMonitor(self.deployment, self.name, self.bodies, self.sensors)


class Crouch(Failsafe):
    """From the last targets of a policy node that has fallen silent, to the crouch.

    It gives way whenever that node sends targets again, so the two never pull at once. Of two watchdogs, the one whose
    `name` sorts first crouches the robot, and the other follows it.
    """

    def __init__(self, guard: Guard, period: float, name: str, send: Callable[[np.ndarray], None]) -> None:
        self._guard, self._period, self._name, self._send = guard, period, name, send
        self._targets, self._silence = NOTHING, 0.0

    def hear_command(self, command: np.ndarray, watchdog: str | None = None) -> None:
        if watchdog == self._name or command.shape != self._guard.stance.shape or not np.isfinite(command).all():
            return
        self._targets = self._guard.within_range(command)
        if watchdog is None or watchdog < self._name:
            self._silence = 0.0

    def hear_operator(self, commanded: bool) -> None:
        """The last targets would be a leap now. Those of the policy may come after the operator's."""
        self._targets = NOTHING

    def tick(self, steady: float) -> None:
        """Ticks are counted, so that a watchdog that was held up does not leap."""
        self._silence += self._period
        stopped = self._silence - self._guard.settings.timeout
        if stopped >= self._guard.settings.hold and not self._guard.halted(self._targets):
            self._targets = self._guard.halt(self._targets, self._period, stopped)
            self._send(self._targets)

    def pending(self, waited: float, connected: bool, operator: bool) -> bool:
        settings = self._guard.settings
        longest = settings.timeout + settings.hold + math.tau / settings.ramp_speed
        return connected and waited < longest and not self._guard.halted(self._targets)
