"""Drives that go the way they face. A twist is a speed and a turn rate, in m/s and rad/s."""

import math
from typing import Literal

from array_api_compat import array_namespace
from pydantic import PositiveFloat

from rondo_core.readings import COMMAND, Signal
from rondo_core.robot.drive import BRISK, TwistDrive, joined, length
from rondo_core.tracking import Array

TURN_GAIN = 4.4
"""Turn rate for each radian off course, in 1/s."""


class Unicycle(TwistDrive):
    """It can turn on the spot. How its actuators follow a twist is for a lab's `Vehicle` to say."""

    kind: Literal["unicycle"] = "unicycle"
    max_turn_rate: PositiveFloat

    @property
    def embodiment(self) -> str:
        return "vehicle"

    @property
    def command(self) -> Signal:
        return COMMAND

    @property
    def top_twist(self) -> tuple[float, ...]:
        return self.max_speed, self.max_turn_rate

    def faster(self, factor: float) -> "Unicycle":
        return self.model_copy(
            update={"max_speed": self.max_speed * factor, "max_turn_rate": self.max_turn_rate * factor}
        )

    def motion(self, twist: Array) -> Array:
        return forwards_and_turning(self.feasible(twist))

    def head_for(self, angle: Array) -> tuple[Array, Array]:
        x, turn = array_namespace(angle).cos(angle), (angle + math.pi / 2) % math.pi - math.pi / 2
        return turn, self.feasible(joined(x * abs(x) * self.max_speed, TURN_GAIN * turn))

    def braked(self, twist: Array, share: Array) -> Array:
        """With only a share `[..., 1]` of its speed."""
        return joined(twist[..., :1] * share, twist[..., 1:])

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
        speed, xp = twist[..., :1], array_namespace(twist)
        along, across = abs(speed) / self.max_speed, twist[..., 1:] / TURN_GAIN
        y = 2 * across / (along + xp.sqrt(along * along + 4 * across * across)).clip(min=1e-6)
        forwards = joined(xp.sqrt((1 - y * y).clip(min=0.01)), y)
        return xp.where(speed < 0, -forwards, forwards) * self._effort(twist) * self.max_speed

    def feasible(self, twist: Array) -> Array:
        """This is part of a policy's graph. A driver's limit is applied after the graph."""
        return twist / self._effort(twist).clip(min=1)

    def _effort(self, twist: Array) -> Array:
        """1 at the robot's limits."""
        speed, turn = abs(twist[..., :1]), abs(twist[..., 1:])
        return array_namespace(twist).maximum(speed / self.max_speed, turn / self.max_turn_rate)


class CarLike(Unicycle):
    """It turns only while it drives, forwards or in reverse."""

    kind: Literal["car"] = "car"  # type: ignore[assignment]
    turn_radius: PositiveFloat
    """Of its tightest arc, in metres."""

    @property
    def manoeuvres(self) -> list[tuple[float, ...]]:
        speed = BRISK * self.max_speed
        return [(speed, 0.0), (speed, BRISK * min(speed / self.turn_radius, self.max_turn_rate))]

    def head_for(self, angle: Array) -> tuple[Array, Array]:
        xp = array_namespace(angle)
        return super().head_for(angle)[0], self.steer(self.max_speed * joined(xp.cos(angle), xp.sin(angle)))

    def braked(self, twist: Array, share: Array) -> Array:
        return twist * share

    def steer(self, velocity: Array) -> Array:
        speed = length(velocity)
        lead, aside = 1 - 2 * (velocity[..., :1] < 0), velocity[..., 1:] / speed.clip(min=1e-4)
        twist = lead * joined(0 * aside + self.max_speed, self._sharpest * (2 * aside).clip(-1, 1))
        return self.feasible(twist) * (speed / self.max_speed).clip(max=1)

    def course(self, twist: Array) -> Array:
        speed, effort = twist[..., :1], self._effort(twist)
        y = (twist[..., 1:] * self.turn_radius / abs(speed).clip(min=1e-6)).clip(-1, 1) / 2
        return (1 - 2 * (speed < 0)) * joined(array_namespace(y).sqrt(1 - y * y), y) * effort * self.max_speed

    def feasible(self, twist: Array) -> Array:
        """A turn that is too tight is widened."""
        xp, most = array_namespace(twist), abs(twist[..., :1]) / self.turn_radius
        return super().feasible(joined(twist[..., :1], xp.maximum(xp.minimum(twist[..., 1:], most), -most)))

    @property
    def _sharpest(self) -> float:
        """The turn rate on its tightest arc at its top speed."""
        return self.max_speed / self.turn_radius


def forwards_and_turning(twist: Array) -> Array:
    """`[..., 3]`, with no speed sideways."""
    xp = array_namespace(twist)
    return xp.stack([twist[..., 0], xp.zeros_like(twist[..., 0]), twist[..., 1]], axis=-1)
