"""When to take a control step, and whether the clock can be trusted."""

import math

from rondo_core.log.jumps import GUARDS_REASON

JUMP_SECONDS = 0.2


class Pacer:
    """Steps on the arrival of a reading, so that the reading does not wait for a timer.

    The sensor may be faster than control, so a step is due once a period, and the nearest reading takes it.
    """

    def __init__(self, period: float, sensor_rate: float) -> None:
        self._period, self._slack = period, min(1 / sensor_rate, period) / 2
        self._due = -math.inf

    def on_reading(self, now: float) -> bool:
        """Whether to step on a reading that has just come."""
        return self._take(now, now - self._due >= -self._slack)

    def on_timer(self, now: float) -> bool:
        """Whether to step without one."""
        return self._take(now, now - self._due > self._slack)

    def _take(self, now: float, due: bool) -> bool:
        late = now - self._due
        if not abs(late) < 2 * self._period or late > self._period:  # The first step, a gap, or a clock's jump.
            self._due = now + self._period
            return True
        if due:
            # Keeping most of the schedule keeps the rate; the rest drifts it into phase with the sensor.
            self._due += self._period + 0.2 * late
        return due


class ClockWatch:
    """Holds ROS's clock against the steady one, which nothing can set. Check several times a time-out."""

    def __init__(self, simulated: bool, timeout: float) -> None:
        self._simulated, self._timeout = simulated, timeout
        self._last: tuple[float, float] | None = None
        self._advanced = math.inf
        self.stopped = False
        """Simulated time has stood still for a time-out."""
        self.hung = False
        """The last check came over a time-out after the one before it."""

    def check(self, now: float, steady: float) -> str | None:
        """What has broken the flow of time since the last call, if anything has."""
        (before, steady_before), self._last = self._last or (now, steady), (now, steady)
        passed, really_passed = now - before, steady - steady_before
        self._advanced = steady if passed else min(self._advanced, steady)
        self.stopped = steady - self._advanced > self._timeout
        self.hung = really_passed > self._timeout
        if self.hung:
            return f"the node hung for {really_passed:.1f} s"
        if self._simulated:  # It may run at any speed, but not backwards, and not in leaps.
            return None if 0 <= passed <= self._timeout else f"{GUARDS_REASON} by {passed:+.1f} s"
        jump = passed - really_passed
        return None if abs(jump) <= JUMP_SECONDS else f"{GUARDS_REASON} by {jump:+.1f} s"
