"""The guard: plain checks outside the policy's graph, which decide whether a robot may move."""

from collections.abc import Mapping

import numpy as np
from pydantic import Field

from rondo_core.arena import Arena
from rondo_core.policy_file import Limits
from rondo_core.readings import Readings
from rondo_core.settings import Settings


class GuardSettings(Settings):
    timeout: float = Field(0.5, gt=0, le=10)
    """The robot stops when a reading that it needs is older than this, in seconds."""
    geofence_margin: float = Field(0.08, ge=0)
    """The robot stops when its centre is nearer than this to the arena's edge, in metres, or beyond it."""


class Guard:
    def __init__(self, limits: Limits, arena: Arena, settings: GuardSettings) -> None:
        self._low, self._high = np.array(limits.low), np.array(limits.high)
        self._fence = np.array(arena.size) / 2 - settings.geofence_margin
        self._timeout = settings.timeout

    def fault(self, readings: Readings, ages: Mapping[str, float], position: complex | None) -> str | None:
        """Why the robot must not act on these readings, if it must not.

        `ages` gives the seconds since each source that the robot needs was heard, infinite if it never
        was. `position` is x + iy in the arena's frame; a robot that has none has no geofence.
        """
        for source, age in ages.items():
            if not age <= self._timeout:
                return f"{source} is stale" if np.isfinite(age) else f"{source} is missing"
        for name, values in readings.items():
            if not np.isfinite(values).all():
                return f"{name} is not finite"
        if position is not None and not (abs(position.real) <= self._fence[0] and abs(position.imag) <= self._fence[1]):
            return "outside the geofence"
        return None

    def limit(self, command: np.ndarray) -> np.ndarray:
        return np.clip(command, self._low, self._high)

    def stop(self) -> np.ndarray:
        """The command that is safe at any time."""
        return np.zeros_like(self._low)
