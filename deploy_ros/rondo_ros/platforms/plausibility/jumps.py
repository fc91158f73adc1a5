"""Refuses a pose that the robot cannot have reached since the last."""

import math

from rondo_core.errors import RondoError
from rondo_ros.inputs.rotations import angle_between
from rondo_ros.inputs.sightings import Sighting

LASTING_SECONDS = 0.2
"""A tracker's glitch is over by then, and the robot has played on from its last good pose."""
TURN_SLACK = 0.5
"""In radians."""


class JumpGate:
    """A pose may move by `slack` metres, plus `speed` a second, and turn by `TURN_SLACK`, plus `turn_rate`."""

    def __init__(self, slack: float, speed: float, turn_rate: float) -> None:
        self._slack, self._speed, self._turn_rate = slack, speed, turn_rate
        self.reset()

    def reset(self) -> None:
        self._good: tuple[Sighting, float] | None = None
        self._jumped: tuple[Sighting, float, str] | None = None
        self.fault: str | None = None
        """How the pose jumped, once it has stayed away."""

    def admit(self, sighting: Sighting, stamp: float) -> None:
        if self._good and not self._jumped and (how := self._jump(sighting, stamp, *self._good)):
            self._jumped = sighting, stamp, how
        if self._good and self._jumped:
            landed, since, how = self._jumped
            # By now the robot could have got there. It has to come back instead.
            back = _apart(sighting, self._good[0]) < _apart(sighting, landed)
            if not back or self._jump(sighting, stamp, *self._good):
                self.fault = how if stamp - since >= LASTING_SECONDS - 1e-3 else None
                raise RondoError(how)
        self._good, self._jumped = (sighting, stamp), None

    def _jump(self, sighting: Sighting, stamp: float, before: Sighting, then: float) -> str | None:
        distance = math.dist(sighting.point, before.point)
        if distance > self._slack + self._speed * (stamp - then):
            return "jumped to the origin" if not any(sighting.point) else f"jumped by {distance:.2f} m"
        angle = angle_between(sighting.orientation, before.orientation)
        most = TURN_SLACK + self._turn_rate * (stamp - then)
        return f"jumped by {math.degrees(angle):.0f}°" if angle > most else None


def _apart(one: Sighting, other: Sighting) -> float:
    """In metres, with a radian as a tenth of one."""
    return math.dist(one.point, other.point) + 0.1 * angle_between(one.orientation, other.orientation)
