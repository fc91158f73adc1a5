"""The drive of a robot that moves any way without turning, such as a drone. Its command is a velocity."""

import math
from typing import Literal

from array_api_compat import array_namespace
from pydantic import Field, PositiveFloat

from rondo_core.flight import Flight
from rondo_core.policy_file import Limits
from rondo_core.readings import VELOCITY, Signal
from rondo_core.robot.drive import TwistDrive, joined, length
from rondo_core.settings import Settings
from rondo_core.tracking import Array


class Rotor(Settings):
    position: tuple[float, float, float]
    thrust: PositiveFloat
    """Its most, in newtons."""
    torque: float
    """With which it turns the drone anticlockwise from above, in Nm for each newton of thrust."""


class Holonomic(TwistDrive):
    """Its twists are velocities `[..., 2]`."""

    kind: Literal["holonomic"] = "holonomic"
    flight: Flight | None = None
    rotors: tuple[Rotor, ...] = Field((), max_length=4)
    """A drone's four, in place of the model's own motors."""

    holonomic = True

    @property
    def embodiment(self) -> str:
        return "flying" if self.flight else "vehicle"

    @property
    def can_be_planar(self) -> bool:
        return not self.flight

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
        return super().limits.model_copy(update={"flight": self.flight})

    def faster(self, factor: float) -> "Holonomic":
        return self.model_copy(update={"max_speed": self.max_speed * factor})

    def feasible(self, velocity: Array) -> Array:
        return velocity / (length(velocity) / self.max_speed).clip(min=1)

    def steer(self, velocity: Array) -> Array:
        return self.feasible(velocity)

    def course(self, velocity: Array) -> Array:
        return velocity

    def head_for(self, angle: Array) -> tuple[Array, Array]:
        xp = array_namespace(angle)
        return 0 * angle, joined(xp.cos(angle), xp.sin(angle)) * self.max_speed

    def motion(self, velocity: Array) -> Array:
        return joined(self.feasible(velocity), 0 * velocity[..., :1])
