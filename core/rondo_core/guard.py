"""The guard: plain checks outside the policy's graph, which decide whether a robot may move, and how it stops."""

import math
from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from rondo_core.arena import Arena
from rondo_core.policy_file import Limits
from rondo_core.readings import Readings
from rondo_core.settings import Settings

NOTHING = np.empty(0)
"""The command that is not to be sent. Servos that get none hold their targets."""
WHEELED_MARGIN = 0.08
HEADROOM = 0.5
ROUNDING = 1e-5
"""A policy that limits its own speed does so in float32, and may be this far over, in radians."""
SPEED_SHARE = "speed_share"
"""The reading that a step has if the collision monitor slowed it."""


class CollisionSettings(Settings):
    enabled: bool = True
    margin: float = Field(0.05, ge=0, le=1)
    """The robot stops this far short of what its lidar sees, in metres."""
    seconds: float = Field(1.0, ge=0.2, le=30)
    """It goes no faster than would use up the rest of the gap in this time."""


def _switch(value: Any) -> Any:
    return {"enabled": value} if isinstance(value, bool | str) else value


class GuardSettings(Settings):
    timeout: float = Field(0.5, gt=0, le=10)
    """The robot stops when a reading that it needs is older than this, in seconds."""
    geofence_margin: float | None = Field(None, ge=0)
    """The robot stops when its centre is nearer than this to the arena's edge, in metres, or beyond it.

    By default 0.08 on wheels, and 0 on legs: a humanoid that has fallen against a wall has to get up again.
    It is 0 for a drone too, which plays right up to the edge and would have to land for it.
    """
    ceiling: float | None = Field(None, gt=0)
    """A drone lands when it is higher than this, in metres. By default 0.5 above the height that it plays at."""
    hold: float = Field(0.5, ge=0, le=10)
    """A humanoid that stops keeps its last targets for this long, in seconds, before it crouches."""
    ramp_speed: float = Field(0.5, ge=0.1, le=3)
    """Of the joint that has furthest to go to the stance or the crouch, in rad/s."""
    state_timeout: float = Field(0.2, gt=0, le=10)
    """A robot whose motors take gains is damped when its joints or its IMU are older than this, in seconds."""
    max_tilt: float = Field(1.0, ge=0.1, le=4)
    """Such a robot is damped when its trunk leans by more than this, in radians. Over π, it may fall and get up."""
    collision_monitor: Annotated[CollisionSettings, BeforeValidator(_switch)] = CollisionSettings()
    """For a robot on wheels that has a lidar."""


class BadSource(str):
    """A fault that lies with one source, such as a reading."""

    source: str

    @classmethod
    def of(cls, source: str, condition: str) -> "BadSource":
        fault = cls(f"{source} is {condition}")
        fault.source = source
        return fault


def fence_margin(limits: Limits) -> float:
    """The default of `GuardSettings.geofence_margin`."""
    return 0.0 if limits.poses or limits.flight else WHEELED_MARGIN


def held_back(command: np.ndarray, limits: Limits, readings: Readings) -> np.ndarray:
    """A twist after the collision monitor. Two wheels keep their turn; any other robot may be a car, and its arc."""
    if SPEED_SHARE not in readings:
        return command
    share = float(readings[SPEED_SHARE][0])
    return command * np.array([share, 1 if limits.wheels else share])


class Guard:
    """It keeps no state. `last` is the command before, or NOTHING, and `period` the seconds since."""

    def __init__(self, limits: Limits, arena: Arena, settings: GuardSettings) -> None:
        self.settings, self.on_legs = settings, limits.poses is not None
        self._low, self._high, self._speed = np.array(limits.low), np.array(limits.high), limits.speed or math.inf
        self._wheels = limits.wheels
        if poses := limits.poses:
            self.stance, self._crouch = self.within_range(poses.stance), self.within_range(poses.crouch)
        else:
            self.stance = self._crouch = np.zeros_like(self._low)
        margin = fence_margin(limits) if settings.geofence_margin is None else settings.geofence_margin
        self._fence = np.array(arena.size) / 2 - margin
        self.ceiling = settings.ceiling or (limits.flight.height + HEADROOM if limits.flight else math.inf)

    def fault(self, readings: Readings, ages: Mapping[str, float], position: complex | None) -> str | None:
        """Why the robot must not act on these readings, if it must not.

        `ages` gives the seconds since each source that the robot needs was heard, infinite if it never
        was. `position` is x + iy in the arena's frame; a robot that has none has no geofence.
        """
        for source, age in ages.items():
            if not age <= self.settings.timeout:
                return BadSource.of(source, "stale" if np.isfinite(age) else "missing")
        for name, values in readings.items():
            if not np.isfinite(values).all():
                return BadSource.of(name, "not finite")
        if position is not None and not (abs(position.real) <= self._fence[0] and abs(position.imag) <= self._fence[1]):
            return "outside the geofence"
        return None

    def within_range(self, command: np.ndarray | tuple[float, ...]) -> np.ndarray:
        return np.clip(command, self._low, self._high)

    def limit(self, command: np.ndarray, last: np.ndarray, period: float) -> np.ndarray:
        """A policy's command, within the limits of speed and range. A twist is slowed along its own arc."""
        if self._wheels:
            command = self._wheels.slow(command)
        most = self._speed * period + ROUNDING
        return self.within_range(np.clip(command, last - most, last + most))

    def stop(self) -> np.ndarray:
        """The command that is safe whatever came before. Zeros would fling a humanoid's limbs straight."""
        return NOTHING if self.on_legs else np.zeros_like(self._low)

    def halt(self, last: np.ndarray, period: float, seconds: float) -> np.ndarray:
        """The next command of a stop that has lasted `seconds`. A humanoid holds, and then crouches."""
        if not (self.on_legs and last.size):
            return self.stop()
        return last if seconds < self.settings.hold else self._ramp(last, self._crouch, period)

    def halted(self, last: np.ndarray) -> bool:
        """Whether a stop has nothing left to do."""
        return not last.size or np.array_equal(last, self._crouch)

    def rise(self, last: np.ndarray, period: float) -> np.ndarray:
        """A humanoid's next targets on its way to the stance."""
        return self._ramp(last, self.stance, period)

    def _ramp(self, last: np.ndarray, pose: np.ndarray, period: float) -> np.ndarray:
        """All joints arrive together, so that hips, knees and ankles keep the trunk over the feet."""
        way, step = pose - last, min(self.settings.ramp_speed, self._speed) * period
        furthest = abs(way).max()
        return pose if furthest <= step else self.within_range(last + way * (step / furthest))
