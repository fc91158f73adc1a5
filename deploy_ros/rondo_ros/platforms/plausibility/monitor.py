"""What the checks of every kind of robot share: its own poses, past the gate for jumps."""

import cmath
import math

import numpy as np

from rondo_core.errors import RondoError
from rondo_ros.config.deployment import Deployment
from rondo_ros.inputs.bodies import Bodies
from rondo_ros.inputs.rotations import tilt
from rondo_ros.inputs.sightings import Sighting
from rondo_ros.inputs.stream import Stream
from rondo_ros.platforms.plausibility.jumps import JumpGate
from rondo_ros.platforms.plausibility.trace import SKEW, STEP, Trace

CHECK_SECONDS = 0.09
"""The least time between two checks."""
LASTING_SECONDS = 0.25
"""A bump is over by then."""
FROZEN_WINDOWS = (0.5, 1.0)
LEAST_JUMP = 0.1
"""In metres. Two robots that are swapped are at least their two radii apart."""
FROZEN = "its pose has frozen while it moves"
WRONG_BODY = "is it lifted, or is the pose another body's, frozen, or in another frame?"


class Monitor:
    """It watches from a `reset` on. A robot that it stops stands still, which hides the lie, so it must be disarmed."""

    def __init__(self, deployment: Deployment, name: str, bodies: Bodies, speed: float, turn_rate: float) -> None:
        """`speed` and `turn_rate` are more than the robot ever reaches, pushed or falling, in m/s and rad/s."""
        self._pose, self._guard = bodies.streams[name], deployment.guard(name)
        self._radius = deployment.lineup.spec(name).radius
        self._gate = JumpGate(max(LEAST_JUMP, self._radius), speed, turn_rate)
        self._noiseless = deployment.pose_sources()[name].settings.noiseless
        self._traces: list[Trace] = []
        self._poses = self._trace()
        """x, y, z, the yaw without wrapping, and the tilt."""
        self._yaw, self._checked = 0.0, -math.inf
        self.forgiving = False
        """A jump is no fault: the robot is being put in place."""
        self.witnesses: list[Stream] = []
        """The sensors that only it reads, if they are there."""
        self._pose.watchers.append(self._admit)

    def reset(self) -> None:
        self._gate.reset()
        self._checked = -math.inf
        for trace in self._traces:
            trace.clear()

    def objection(self) -> str | None:
        """What already shows while the robot stands."""
        return None

    def follow(self, now: float, command: np.ndarray, in_play: bool) -> str | None:
        """At each control step, with the command that has held since the last: how its senses contradict each other.

        People carry robots about between matches, so there is no fault unless it is `in_play`.
        """
        if not in_play:
            self.reset()
            return None
        if self._gate.fault:
            return f"its pose {self._gate.fault}; are two bodies swapped, or has the tracker lost it?"
        self._note(now, command)
        if now - self._checked < CHECK_SECONDS:
            return None
        self._checked = now
        with np.errstate(all="ignore"):  # What is not finite is the guard's to report.
            return self._check(now)

    def _note(self, now: float, command: np.ndarray) -> None:
        """Keep what no stream brings."""

    def _check(self, now: float) -> str | None:
        """What contradicts its pose."""
        return None

    def _trace(self, stream: Stream | None = None) -> Trace:
        self._traces.append(trace := Trace())
        if stream:
            stream.watchers.append(trace.add)
        return trace

    def _skew(self, now: float, *others: Stream | None) -> int:
        """By how many steps the pose's stamps and those of other streams may be apart, as their clocks can be."""
        apart = max(abs(self._pose.lag(now) - stream.lag(now)) for stream in others if stream)
        return SKEW if apart <= SKEW * STEP else math.ceil(apart / STEP) + 1

    def _lasting(self) -> tuple[np.ndarray, np.ndarray]:
        """The heights and the tilts of a time that outlasts a bump; NaN until there is such a time."""
        rows = self._poses.last(LASTING_SECONDS)
        return (rows[:, 2], rows[:, 4]) if rows.size else (np.array([math.nan]),) * 2

    def _frozen_windows(self) -> list[float]:
        """Those through which the pose has not changed in any digit, as no measured one does."""
        spans = () if self._noiseless else ((seconds, self._poses.last(seconds)) for seconds in FROZEN_WINDOWS)
        return [seconds for seconds, rows in spans if rows.size and (rows == rows[0]).all()]

    def _admit(self, sighting: Sighting, stamp: float) -> None:
        try:
            self._gate.admit(sighting, stamp)
        except RondoError:
            if self._guard.fault({}, {}, sighting.position):  # True or not, that stops the robot at once.
                return
            if not self.forgiving:
                raise
            self.reset()
        self._yaw += math.remainder(cmath.phase(sighting.heading) - self._yaw, math.tau)
        self._sighted(sighting, stamp)

    def _sighted(self, sighting: Sighting, stamp: float) -> None:
        self._poses.add((*sighting.point, self._yaw, tilt(sighting.orientation)), stamp)


def tipped(angle: float) -> str:
    return f"its pose is tilted by {math.degrees(angle):.0f}°; is it tipped over, or does motion capture have y up?"
