"""The drive of a robot on mecanum or omni wheels. It moves any way, and is never told to turn."""

from typing import Literal

from pydantic import Field, PositiveFloat

from rondo_core.robot.holonomic import Holonomic
from rondo_core.settings import Settings
from rondo_core.tracking import Array


class Wheel(Settings):
    joint: str
    rollers: float = Field(ge=-1.3, le=1.3)
    """The angle from the way that the wheel rolls to the axis of its lowest roller, anticlockwise from above, in
    radians: 0 for an omni wheel, and ±0.785 for a mecanum one."""


class Omni(Holonomic):
    """Its `controls` are the speeds of two notional wheels, along x and along y, from which the real ones' follow."""

    kind: Literal["omni"] = "omni"  # type: ignore[assignment]
    wheel_radius: PositiveFloat
    wheels: tuple[Wheel, ...] = Field(min_length=3, max_length=16)
    wheel_torque: PositiveFloat | None = None
    """Each wheel's limit in Nm. With it, the model's own motors are replaced."""
    flight: None = None

    mixes = True

    @property
    def embodiment(self) -> str:
        return "omni"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(wheel.joint for wheel in self.wheels)

    def controls(self, velocity: Array) -> Array:
        return velocity / self.wheel_radius

    def twist(self, wheel_speeds: Array) -> Array:
        return wheel_speeds * self.wheel_radius
