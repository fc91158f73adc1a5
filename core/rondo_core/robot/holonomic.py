"""The drive of a robot that moves any way without turning, such as a drone. Its command is a velocity."""

import math
from typing import Literal

from rondo_core.flight import Flight
from rondo_core.policy_file import Limits
from rondo_core.readings import VELOCITY, Signal
from rondo_core.robot.drive import BaseDrive, joined, length
from rondo_core.tracking import Array


class Holonomic(BaseDrive):
    """It offers what `DifferentialDrive` does, with velocities `[..., 2]` in place of twists."""

    kind: Literal["holonomic"] = "holonomic"
    flight: Flight | None = None

    @property
    def height(self) -> float:
        return 0.0

    @property
    def max_turn_rate(self) -> float:
        """A change of course costs it no turn."""
        return math.inf

    @property
    def command(self) -> Signal:
        return VELOCITY

    @property
    def top_twist(self) -> tuple[float, ...]:
        return self.max_speed, self.max_speed

    @property
    def limits(self) -> Limits:
        return Limits(low=(-self.max_speed, -self.max_speed), high=self.top_twist, flight=self.flight)

    def faster(self, factor: float) -> "Holonomic":
        return self.model_copy(update={"max_speed": self.max_speed * factor})

    def feasible(self, velocity: Array) -> Array:
        return velocity / (length(velocity) / self.max_speed).clip(min=1)

    def steer(self, velocity: Array) -> Array:
        return self.feasible(velocity)

    def course(self, velocity: Array) -> Array:
        return velocity

    def twist(self, velocity: Array) -> Array:
        return velocity

    def motion(self, velocity: Array) -> Array:
        return joined(self.feasible(velocity), 0 * velocity[..., :1])
