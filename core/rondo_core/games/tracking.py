"""The rules of target tracking."""

from typing import Literal

from pydantic import Field

from rondo_core.rules import GameRules
from rondo_core.tracking import Array


class TrackingRules(GameRules):
    """Blue keeps red's targets in sight, sharing a Kalman filter for each, and wins if it knows where all are."""

    name: Literal["tracking"] = "tracking"
    seconds: float = Field(100.0, gt=0, le=36_000)
    sensor_range: float = Field(10.0, gt=0, le=1000)
    """In metres."""
    field_of_view: float = Field(90.0, gt=0, le=360)
    """In degrees."""
    range_noise: float = Field(0.2, ge=1e-3, le=100)
    """Standard deviation, in metres."""
    bearing_noise: float = Field(0.01, ge=1e-4, le=1)
    """Standard deviation, in radians."""
    target_noise: float = Field(0.01, ge=0, le=100)
    """Spectral density of the targets' random acceleration, in m²/s³."""
    filter_noise: float = Field(0.001, ge=1e-6, le=100)
    """The same, as the filters assume it."""
    first_variance: float = Field(30.0, gt=0, le=1e4)
    """Of each coordinate of a belief's position and velocity, as an episode begins."""

    needs_red = True
    keeps_beliefs = True
    simulated_only = "no node keeps its beliefs about the targets"

    def lost(self, beliefs: Array, targets: Array) -> Array:
        """From positions x + iy, the targets that a sensor at their belief could not see."""
        return abs(beliefs - targets) > self.sensor_range
