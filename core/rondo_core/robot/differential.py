"""Differential drive: between a twist (m/s, rad/s) and the speeds of two wheels (rad/s)."""

from typing import Literal

from array_api_compat import array_namespace
from pydantic import PositiveFloat

from rondo_core.policy_file import Limits
from rondo_core.readings import COMMAND, Signal
from rondo_core.robot.drive import BaseDrive, joined, length
from rondo_core.tracking import Array
from rondo_core.wheels import WheelDriver, WheelLimit, wheel_speeds

TURN_GAIN = 4.4
"""Turn rate for each radian off course, in 1/s."""


class DifferentialDrive(BaseDrive):
    """Its `max_speed` is also that of either wheel's rim."""

    kind: Literal["differential"] = "differential"
    left_joint: str = ""
    right_joint: str = ""
    wheel_radius: PositiveFloat
    wheel_separation: PositiveFloat
    max_turn_rate: PositiveFloat
    driver: WheelDriver | None = None
    """What the real robot does to a command before its wheels follow it."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.left_joint, self.right_joint

    @property
    def height(self) -> float:
        """Of the point from which a camera's position is given."""
        return 0.0

    @property
    def command(self) -> Signal:
        return COMMAND

    @property
    def top_twist(self) -> tuple[float, ...]:
        return self.max_speed, self.max_turn_rate

    @property
    def limits(self) -> Limits:
        return Limits(low=(-self.max_speed, -self.max_turn_rate), high=self.top_twist, wheels=self.wheel_limit)

    @property
    def wheel_limit(self) -> WheelLimit:
        driver = self.driver or WheelDriver(wheel_separation=self.wheel_separation)
        return driver.limit(self.max_speed, self.max_turn_rate)

    def faster(self, factor: float) -> "DifferentialDrive":
        """A robot that is faster than the real one has other motors, and so not its driver."""
        speeds = {"max_speed": self.max_speed * factor, "max_turn_rate": self.max_turn_rate * factor}
        return self.model_copy(update=speeds | {"driver": self.driver if factor <= 1 else None})

    def controls(self, twist: Array) -> Array:
        """The speeds of the wheels, `[..., 2]`, left then right."""
        return wheel_speeds(twist, self.wheel_separation) / self.wheel_radius

    def twist(self, controls: Array) -> Array:
        left, right = controls[..., 0] * self.wheel_radius, controls[..., 1] * self.wheel_radius
        return array_namespace(left).stack([(left + right) / 2, (right - left) / self.wheel_separation], axis=-1)

    def motion(self, twist: Array) -> Array:
        """What the wheels make of a twist: the speeds forwards and sideways, and the turn rate, `[..., 3]`."""
        most, xp = self.max_speed / self.wheel_radius, array_namespace(twist)
        twist = self.twist(self.controls(twist).clip(-most, most))
        return xp.stack([twist[..., 0], xp.zeros_like(twist[..., 0]), twist[..., 1]], axis=-1)

    def steer(self, velocity: Array) -> Array:
        """It leads with whichever end of it is nearer to the course.

        A policy that gives twists directly settles on driving forwards only, and loses a second to every turn-about.
        """
        speed = length(velocity)
        course = velocity / speed.clip(min=1e-4)
        x, y = course[..., :1], course[..., 1:]
        twist = joined(self.max_speed * x * abs(x), TURN_GAIN * y * array_namespace(x).tanh(10 * x))
        return self.feasible(twist) * (speed / self.max_speed).clip(max=1)

    def course(self, twist: Array) -> Array:
        """The velocity that `steer` would turn into this twist, or very nearly."""
        speed, xp = twist[..., :1], array_namespace(twist)
        along, across = abs(speed) / self.max_speed, twist[..., 1:] / TURN_GAIN
        y = 2 * across / (along + xp.sqrt(along * along + 4 * across * across)).clip(min=1e-6)
        forwards = joined(xp.sqrt((1 - y * y).clip(min=0.01)), y)
        return xp.where(speed < 0, -forwards, forwards) * self._effort(twist) * self.max_speed

    def feasible(self, twist: Array) -> Array:
        """This is part of a policy's graph. The driver's limit, `wheel_limit`, is applied after the graph."""
        return twist / self._effort(twist).clip(min=1)

    def _effort(self, twist: Array) -> Array:
        """1 at the robot's limits."""
        speed, turn = abs(twist[..., :1]), abs(twist[..., 1:])
        rim = (speed + turn * (self.wheel_separation / 2)) / self.max_speed
        return array_namespace(twist).maximum(rim, turn / self.max_turn_rate)
