"""How a drone holds its height. The simulator (torch) and the onboard node (numpy) run this same code."""

from pydantic import Field

from rondo_core.settings import Settings
from rondo_core.tracking import Array

HEIGHT_GAIN = 2.0
"""Climb rate for each metre off the wanted height, in 1/s."""
HEIGHT_TOLERANCE = 0.1
"""A drone this near to its height, or to the floor, is there, in metres."""
SILENCE_SECONDS = 2.0
"""A Crazyflie that is neither released nor sent a velocity for this long stops its motors, wherever it is."""


class Flight(Settings):
    height: float = Field(0.6, gt=0, le=100)
    """At which it plays, in metres."""
    climb_speed: float = Field(0.5, gt=0, le=10)
    """The fastest that it climbs or sinks, in m/s."""

    @property
    def landing_seconds(self) -> float:
        """A smooth landing sinks about twice as fast at its middle as on average."""
        return max(2.0, 2 * self.height / self.climb_speed)

    def reached(self, height: Array) -> Array:
        """Which drones are at the height to start playing."""
        return abs(height - self.height) <= HEIGHT_TOLERANCE

    def below(self, height: Array) -> Array:
        """Which drones are too low to be in the game."""
        return height < self.height / 2

    def hold(self, height: Array) -> Array:
        """The climb rates that bring drones from these heights to the one that they play at."""
        return (HEIGHT_GAIN * (self.height - height)).clip(-self.climb_speed, self.climb_speed)
