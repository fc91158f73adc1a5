"""How the watchdog stops a humanoid: from the last targets of a policy node that has fallen silent, to the crouch."""

import math

import numpy as np

from rondo_core.guard import NOTHING, Guard


class Takeover:
    """It gives way whenever the policy node sends targets again, so the two never pull at once."""

    def __init__(self, guard: Guard, period: float) -> None:
        self._guard, self._period = guard, period
        self._targets, self._silence = NOTHING, 0.0
        settings = guard.settings
        self.longest = settings.timeout + settings.hold + math.tau / settings.ramp_speed
        """That a stop can take, in seconds."""

    @property
    def finished(self) -> bool:
        """The robot has crouched, or Rondo has never moved it."""
        return self._guard.halted(self._targets)

    def hear(self, targets: np.ndarray) -> None:
        if targets.shape == self._guard.stance.shape and np.isfinite(targets).all():
            self._targets, self._silence = self._guard.within_range(targets), 0.0

    def step(self) -> np.ndarray:
        """What to send, once a `period`. Steps are counted, so that a watchdog that was held up does not leap."""
        self._silence += self._period
        stopped = self._silence - self._guard.settings.timeout
        if self.finished or stopped < self._guard.settings.hold:
            return NOTHING
        self._targets = self._guard.halt(self._targets, self._period, stopped)
        return self._targets
