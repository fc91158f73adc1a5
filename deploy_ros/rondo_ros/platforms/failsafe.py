"""How the watchdog stops a humanoid: from the last targets of a policy node that has fallen silent, to the crouch."""

import math

import numpy as np

from rondo_core.guard import NOTHING, Guard


class Failsafe:
    """It gives way whenever the policy node sends targets again, so the two never pull at once.

    Of two watchdogs, the one whose `name` sorts first crouches the robot, and the other follows it.
    """

    def __init__(self, guard: Guard, period: float, name: str = "") -> None:
        self._guard, self._period, self._name = guard, period, name
        self._targets, self._silence = NOTHING, 0.0
        settings = guard.settings
        self.longest = settings.timeout + settings.hold + math.tau / settings.ramp_speed
        """That a stop can take, in seconds."""

    @property
    def finished(self) -> bool:
        """The robot has crouched, or Rondo has never moved it."""
        return self._guard.halted(self._targets)

    def hear(self, targets: np.ndarray, watchdog: str | None = None) -> None:
        """Targets that were sent to the robot, by a policy node or by the `watchdog` of that name."""
        if watchdog == self._name or targets.shape != self._guard.stance.shape or not np.isfinite(targets).all():
            return
        self._targets = self._guard.within_range(targets)
        if watchdog is None or watchdog < self._name:
            self._silence = 0.0

    def forget(self) -> None:
        """An operator has moved the robot, which would make the last targets a leap."""
        self._targets = NOTHING

    def step(self) -> np.ndarray:
        """What to send, once a `period`. Steps are counted, so that a watchdog that was held up does not leap."""
        self._silence += self._period
        stopped = self._silence - self._guard.settings.timeout
        if self.finished or stopped < self._guard.settings.hold:
            return NOTHING
        self._targets = self._guard.halt(self._targets, self._period, stopped)
        return self._targets
