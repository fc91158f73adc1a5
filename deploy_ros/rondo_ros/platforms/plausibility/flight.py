"""A drone: its pose against the velocities that it is sent, which is all that its driver gives."""

import math

import numpy as np

from rondo_ros.config.deployment import Deployment
from rondo_ros.inputs.bodies import Bodies
from rondo_ros.inputs.rotations import tilt
from rondo_ros.platforms.plausibility.contacts import Contacts
from rondo_ros.platforms.plausibility.monitor import FROZEN, Monitor, tipped
from rondo_ros.platforms.plausibility.trace import STEP, WINDOWS, falls_short, integral, shared_times

LAG_SECONDS = 0.4
"""The time constant with which a drone follows its velocities."""
SLUGGISH_SECONDS = 0.35
"""One that is softly tuned, or whose commands come late, lags behind that with this time constant too."""
GUST_SPEED, GUST_TURN_RATE = 1.0, 4.0
"""What a push may add to its motion, in m/s and rad/s."""
MOST_TILT, RESTING_TILT = 1.0, 0.35
"""In radians."""
LEAST_TRAVEL, DRIFT = 0.035, 0.05
"""In metres in half a window, and in m/s: a drone that holds its place against a draught is sent a steady velocity."""


class FlightMonitor(Monitor):
    """Its commands are velocities `[3]` in the arena's frame. One that presses on against something lands too."""

    def __init__(self, deployment: Deployment, name: str, bodies: Bodies) -> None:
        top = max(deployment.lineup.spec(name).limits.high)
        super().__init__(deployment, name, bodies, top + GUST_SPEED, GUST_TURN_RATE)
        self._contacts = Contacts(deployment, bodies, name, 2 * top)
        self._expected = self._trace()
        self._velocity, self._sluggish = np.zeros(3), np.zeros(2)

    def objection(self) -> str | None:
        angle = tilt(self._pose.value.orientation) if self._pose.value else 0.0
        return tipped(angle) if angle > RESTING_TILT else None

    def _note(self, now: float, command: np.ndarray) -> None:
        if self._expected:
            seconds = now - self._expected.end
            self._velocity += (command - self._velocity) * -math.expm1(-seconds / LAG_SECONDS)
            self._sluggish += (self._velocity[:2] - self._sluggish) * -math.expm1(-seconds / SLUGGISH_SECONDS)
        else:
            self._velocity, self._sluggish = np.zeros(3), np.zeros(2)
        touched, _ = self._contacts.touching(now, complex(*self._velocity[:2]))
        self._expected.add((*self._velocity.tolist(), *self._sluggish.tolist(), touched), now)

    def _check(self, now: float) -> str | None:
        _, tilts = self._lasting()
        if tilts.min() > MOST_TILT:
            return tipped(tilts[-1])
        if len(times := shared_times(self._poses, self._expected)) < 2:
            return None
        x, y, z, _, _ = self._poses.at(times)
        along_x, along_y, up, late_x, late_y, touched = self._expected.at(times)
        frozen = self._frozen_windows()
        # A bounce is over within the shortest window.
        bounced = touched[-1 - round(WINDOWS[0] / STEP) :].any()
        paths = integral(along_x + 1j * along_y), integral(late_x + 1j * late_y)
        level = x + 1j * y, paths, WINDOWS[1:] if bounced else WINDOWS
        for seen, claims, windows in (level, (z, (integral(up),), WINDOWS)):
            if falls_short(seen, claims[0], LEAST_TRAVEL / 4, windows=frozen, skew=0):
                return FROZEN
            if all(falls_short(seen, each, LEAST_TRAVEL, windows=windows, drift=DRIFT, skew=0) for each in claims):
                return (
                    "its pose does not follow its velocities; is the pose another body's, frozen, or in another frame? "
                    "Or is its battery flat, or its controller one that does not follow velocities?"
                )
        return None
