"""How a drone holds its height. The simulator (torch) and the onboard node (numpy) run this same code."""

from pydantic import Field

from rondo_core.settings import Settings
from rondo_core.tracking import Array

HEIGHT_GAIN = 2.0
"""Climb rate for each metre off the wanted height, in 1/s."""


class Flight(Settings):
    height: float = Field(0.6, gt=0, le=100)
    """At which it plays, in metres."""
    climb_speed: float = Field(0.5, gt=0, le=10)
    """The fastest that it climbs or sinks, in m/s."""

    def hold(self, height: Array) -> Array:
        """The climb rates that bring drones from these heights to the one that they play at."""
        return (HEIGHT_GAIN * (self.height - height)).clip(-self.climb_speed, self.climb_speed)
