"""The supervisor of the excitation routine. It has the guard of any other, and bounds of its own."""

import numpy as np

from rondo_core.controller import Decision, Status
from rondo_core.readings import Readings
from rondo_core.rules import BALL
from rondo_ros.control.supervisor import Supervisor
from rondo_ros.platforms.platform import Platform
from rondo_ros.platforms.routine import HOME

UPRIGHT = 4.9
"""The least that the accelerometer reads along the trunk, in m/s², unless that leans by over 60°."""


class Exciter(Supervisor):
    def __init__(self, platform: Platform) -> None:
        deployment, options = platform.deployment, platform.deployment.options
        routine = platform.routine_class(platform.hardware, options)
        super().__init__(platform, routine)
        self._roams = routine.roams
        self.spare.append(self.tracked[BALL])
        if not self._roams:
            self.spare.append(self.vital.pop("pose"))
        self._radius, self._length = options.radius, round(options.seconds / deployment.period)
        self._middle, self._steps = 0j, 0

    @property
    def state(self) -> Status:
        return Status.FINISHED if self.finished else super().state

    def arm(self, now: float, steady: float) -> None:
        super().arm(now, steady)
        self._middle, self._steps = self._position or 0j, 0

    def step(self, now: float, steady: float) -> Decision:
        decision = super().step(now, steady)
        self._steps += decision.fault is None
        if self.armed and self._steps >= self._length:
            self.finished = True
            self.disarm()
        return decision

    def objection(self, now: float, steady: float) -> str | None:
        corners = (self._position or 0j) + self._radius * np.array([1 + 1j, -1 - 1j])
        if self._roams and any(self.platform.guard.fault({}, {}, corner) for corner in corners):
            return f"a circle of {self._radius:g} m about it leaves the geofence; move it, or give a smaller radius"
        return super().objection(now, steady) or self._fallen()

    def _hindrance(self) -> str | None:
        strayed = self._roams and abs((self._position or 0j) - self._middle) > self._radius
        return "outside the routine's circle" if strayed else self._fallen() or super()._hindrance()

    def _fallen(self) -> str | None:
        force = self._sensed().get("accelerometer")
        return "it is not upright" if force is not None and force[2] < UPRIGHT else None

    def _readings(self, now: float) -> Readings:
        if not self._roams:
            return self._sensed()
        tracks = self.bodies.tracks
        home = (self._middle - tracks.position[0, 0]) * tracks.heading[0, 0].conjugate() / self._radius
        return self._sensed() | {HOME: np.array([home.real, home.imag])}
