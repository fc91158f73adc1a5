"""Slows a robot before what its lidar sees and its roster does not list, whatever its policy wants."""

from collections.abc import Callable

import numpy as np

from rondo_core.guard import CollisionSettings

DEGREES = 2
"""Of the returns within this angle only the worst counts, so a dense lidar costs no more than another."""


class CollisionMonitor:
    """The robot is the circle that it turns within, so only its velocity can bring it into contact.

    That is scaled until no return is approached faster than the gap to it would close in `settings.seconds`.
    """

    def __init__(self, settings: CollisionSettings, radius: float, holonomic: bool) -> None:
        self._seconds, self._clearance, self._holonomic = settings.seconds, radius + settings.margin, holonomic
        self.cause: complex | None = None
        """The return that held the last command back, if one did."""

    def speed_share(self, command: np.ndarray, returns: np.ndarray, listed: Callable[[complex], bool]) -> float:
        """From 0 to 1. Returns are x + iy in the robot's frame, and the `listed` ones are the policy's to mind."""
        velocity = complex(command[0], command[1] * self._holonomic)
        distances = abs(returns).clip(min=1e-6)
        closing = (returns.conj() * velocity).real / distances
        allowed = (distances - self._clearance).clip(min=0) / self._seconds
        threats = np.flatnonzero(closing > allowed)
        shares = allowed[threats] / closing[threats]
        order = shares.argsort()
        bearings = np.angle(returns[threats[order]], deg=True) // DEGREES
        order = order[np.sort(np.unique(bearings, return_index=True)[1])]
        worst = next((each for each in order if not listed(returns[threats[each]])), None)
        self.cause = None if worst is None else complex(returns[threats[worst]])
        return 1.0 if worst is None else float(shares[worst])

    @property
    def concern(self) -> str | None:
        if self.cause is None:
            return None
        way = "ahead" if self.cause.real > 0 else "behind"
        return f"held back by something {way} that its lidar sees and the roster does not list"
