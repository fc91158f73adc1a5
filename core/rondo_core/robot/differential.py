"""Differential drive: between a twist (m/s, rad/s) and the speeds of two wheels (rad/s)."""

from typing import Literal

from array_api_compat import array_namespace
from pydantic import Field, PositiveFloat, model_validator

from rondo_core.policy_file import Limits
from rondo_core.robot.unicycle import Unicycle, forwards_and_turning
from rondo_core.tracking import Array
from rondo_core.wheels import WheelDriver, WheelLimit, wheel_speeds


class DifferentialDrive(Unicycle):
    """Its `max_speed` is also that of either wheel's rim."""

    kind: Literal["differential"] = "differential"  # type: ignore[assignment]
    left_joint: str = ""
    right_joint: str = ""
    other_axles: tuple[tuple[str, str], ...] = Field((), max_length=7)
    """For skid steer: further left and right wheels, which are told the same speeds."""
    wheel_radius: PositiveFloat
    wheel_separation: PositiveFloat
    """With skid steer, that of two wheels that would turn it as fast."""
    wheel_torque: PositiveFloat | None = None
    """Each wheel's limit in Nm. With it, the model's own motors are replaced."""
    driver: WheelDriver | None = None
    """What the real robot does to a command before its wheels follow it."""

    mixes = True

    @property
    def embodiment(self) -> str:
        return "wheeled"

    @property
    def names(self) -> tuple[str, ...]:
        return self.left_joint, self.right_joint

    @property
    def limits(self) -> Limits:
        return super().limits.with_wheels(self.wheel_limit)

    @property
    def wheel_limit(self) -> WheelLimit:
        driver = self.driver or WheelDriver(wheel_separation=self.wheel_separation)
        return driver.limit(self.max_speed, self.max_turn_rate)

    @model_validator(mode="after")
    def _wheels_differ(self) -> "DifferentialDrive":
        others = [name for axle in self.other_axles for name in axle]
        if len({*others} - {*self.names} - {joint.name for joint in self.held}) < len(others):
            raise ValueError("other_axles: each wheel needs the name of a joint of its own")
        return self

    def faster(self, factor: float) -> "Unicycle":
        """A robot that is faster than the real one has other motors, and so not its driver."""
        return super().faster(factor).model_copy(update={"driver": self.driver if factor <= 1 else None})

    def controls(self, twist: Array) -> Array:
        """The speeds of the wheels, `[..., 2]`, left then right."""
        return wheel_speeds(twist, self.wheel_separation) / self.wheel_radius

    def twist(self, controls: Array) -> Array:
        left, right = controls[..., 0] * self.wheel_radius, controls[..., 1] * self.wheel_radius
        return array_namespace(left).stack([(left + right) / 2, (right - left) / self.wheel_separation], axis=-1)

    def motion(self, twist: Array) -> Array:
        most = self.max_speed / self.wheel_radius
        return forwards_and_turning(self.twist(self.controls(twist).clip(-most, most)))

    def _effort(self, twist: Array) -> Array:
        speed, turn = abs(twist[..., :1]), abs(twist[..., 1:])
        rim = (speed + turn * (self.wheel_separation / 2)) / self.max_speed
        return array_namespace(twist).maximum(rim, turn / self.max_turn_rate)
