"""A differential drive's real driver, and the limit that keeps commands within what it accepts.

A twist is `[..., 2]`, in m/s and rad/s. Wheel speeds are `[..., 2]`, left then right, in m/s at the rim. Training
(torch) and robots (numpy) run this same code.
"""

import math

from array_api_compat import array_namespace
from pydantic import PositiveFloat, PositiveInt, model_validator

from rondo_core.settings import Settings
from rondo_core.tracking import Array

HEADROOM = 1e-4
"""Commands stay this share below a servo's limit, so that no rounding on their way takes them over it."""
ROUNDING = 1e-6
"""A twist that is within this share of a limit is left as it is, so that slowing it twice changes nothing."""


def wheel_speeds(twist: Array, separation: float) -> Array:
    speed, turn = twist[..., 0], twist[..., 1] * (separation / 2)
    return array_namespace(twist).stack([speed - turn, speed + turn], axis=-1)


class WheelLimit(Settings):
    """The twists that a robot's wheels can follow."""

    wheel_separation: PositiveFloat
    wheel_speed: PositiveFloat
    """The most for either rim, in m/s."""
    max_speed: PositiveFloat
    max_turn_rate: PositiveFloat

    def effort(self, twist: Array) -> Array:
        """How much of the limit a twist takes, `[...]`: 1 at the limit."""
        xp, speed, turn = array_namespace(twist), abs(twist[..., 0]), abs(twist[..., 1])
        faster_rim = speed + turn * (self.wheel_separation / 2)
        body = xp.maximum(speed / self.max_speed, turn / self.max_turn_rate)
        return xp.maximum(faster_rim / self.wheel_speed, body)

    def slow(self, twist: Array) -> Array:
        """The twist, slowed along its own arc until it is within the limit."""
        effort = self.effort(twist)[..., None]
        return twist / array_namespace(twist).where(effort > 1 + ROUNDING, effort, 1.0)


class WheelDriver(Settings):
    """What a robot's driver, firmware and servos do to a twist, in this order. What is left out does not happen."""

    twist_unit: PositiveFloat | None = None
    """Speed and turn rate are truncated towards zero to multiples of this, in m/s and rad/s."""
    speed_clamp: PositiveFloat | None = None
    """In m/s."""
    turn_rate_clamp: PositiveFloat | None = None
    """In rad/s."""
    wheel_separation: PositiveFloat
    """The one with which it works out each wheel's goal, in metres."""
    wheel_unit: PositiveFloat | None = None
    """A wheel's goal is truncated towards zero to a multiple of this, in m/s at the rim."""
    wheel_clamp: PositiveInt | None = None
    """A goal is clamped to so many units."""
    wheel_limit: PositiveInt | None = None
    """A servo rejects a goal of more units than this, and keeps its last one."""

    def goals(self, twist: Array) -> Array:
        """The wheel speeds that the servos are sent. They may yet reject them: see `accept`."""
        xp = array_namespace(twist)
        if self.twist_unit:  # A driver multiplies by 100, which does not always round as a division by 0.01 does.
            twist = xp.trunc(twist * (1 / self.twist_unit)) * self.twist_unit
        most_speed, most_turn = self.speed_clamp or math.inf, self.turn_rate_clamp or math.inf
        clamped = [twist[..., 0].clip(-most_speed, most_speed), twist[..., 1].clip(-most_turn, most_turn)]
        goals = wheel_speeds(xp.stack(clamped, axis=-1), self.wheel_separation)
        if not self.wheel_unit:
            return goals
        most = self.wheel_clamp or math.inf
        return xp.trunc(goals / self.wheel_unit).clip(-most, most) * self.wheel_unit

    def rejects(self, goals: Array) -> Array:
        """The mask of `goals` that their servos refuse."""
        return abs(goals) > ((self.wheel_limit or math.inf) + 0.5) * (self.wheel_unit or 1)

    def accept(self, goals: Array, last: Array) -> Array:
        """The goals that the servos hold, after they held `last` and were sent `goals`."""
        return array_namespace(goals).where(self.rejects(goals), last, goals)

    def limit(self, max_speed: float, max_turn_rate: float) -> WheelLimit:
        """For a robot with these top speeds, the twists that are neither clamped nor rejected.

        Truncation only takes the faster wheel further from its limit.
        """
        units = min(self.wheel_limit or math.inf, self.wheel_clamp or math.inf)
        return WheelLimit(
            wheel_separation=self.wheel_separation,
            wheel_speed=min(max_speed, units * (self.wheel_unit or 1) * (1 - HEADROOM)),
            max_speed=min(max_speed, self.speed_clamp or math.inf),
            max_turn_rate=min(max_turn_rate, self.turn_rate_clamp or math.inf),
        )

    @model_validator(mode="after")
    def _units_are_known(self) -> "WheelDriver":
        if (self.wheel_clamp or self.wheel_limit) and not self.wheel_unit:
            raise ValueError("wheel_clamp and wheel_limit count units, so they need wheel_unit, in m/s")
        return self
