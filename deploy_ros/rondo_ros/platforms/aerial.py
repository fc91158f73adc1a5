"""Arming takes a drone up, and whatever would stop a robot on wheels lands it and disarms it."""

import math
from collections.abc import Collection

import numpy as np

from rondo_core.controller import Status
from rondo_core.flight import HEIGHT_TOLERANCE
from rondo_core.readings import Readings
from rondo_ros.config.deployment import Deployment
from rondo_ros.inputs.rotations import conjugate, rotate
from rondo_ros.platforms.descent import Descent, Rescue
from rondo_ros.platforms.intervention import Intervention
from rondo_ros.platforms.platform import Driver, Failsafe, Platform
from rondo_ros.platforms.plausibility.flight import FlightMonitor
from rondo_ros.platforms.routine import FlightRoutine
from rondo_ros.referee.state import MatchState

SPIN_UP_SECONDS = 1.0
"""From arming to the first velocity. Brushless motors need it, and a drone that is slow to rise counts as a fault."""
TURN_SECONDS, TURNS = 0.7, 8
"""Drones take off one after another, in so many turns. Two whose poses are swapped would else climb and fly alike."""
CLIMB_PATIENCE = 4.0
"""A take-off may last this much longer than a landing does."""


class AerialPlatform(Platform):
    patience = 0.0
    stays_armed = False
    routine_class = FlightRoutine

    def __init__(self, deployment: Deployment, name: str, driver: Driver) -> None:
        super().__init__(deployment, name, driver)
        assert self.hardware.spec.limits.flight
        self._flight, self._index = self.hardware.spec.limits.flight, self.bodies.moving.index(name)
        self._descent = Descent(driver, self._flight, self.guard.ceiling, deployment.options.speed)
        turn = [robot.name for robot in deployment.lineup.driven].index(name) % TURNS
        self._wait = SPIN_UP_SECONDS + turn * TURN_SECONDS
        self._taking_off = self._spinning_up = self._landing = False
        self._climbing_since: float | None = None
        self._resting_height, self._last_airborne = self._height, -math.inf
        self._velocity = np.zeros(3)
        """The last that it was sent, in the arena's frame."""

    def objection(self, readings: Readings) -> str | None:
        if self.status(armed=False):
            return "it cannot be armed until it has landed"
        if abs(self._height) > HEIGHT_TOLERANCE:
            return f"its pose is at z = {self._height:.2f} m; put it on the floor, and set z to zero there"
        return super().objection(readings)

    def arm(self) -> None:
        super().arm()
        self._taking_off = self._spinning_up = True
        self._climbing_since, self._velocity, self._resting_height = None, np.zeros(3), self._height
        if (services := self.hardware.profile.flight) and services.arm:
            self.driver.call("arm")

    def send(self, command: np.ndarray) -> None:
        """A level command, turned into the driver's frame and with the climb that holds its height."""
        if not self._spinning_up:
            level = complex(*command) * self.bodies.tracks.heading[0, self._index]
            self._velocity = np.array([level.real, level.imag, self._flight.hold(self._height)])
            to_driver = conjugate(self.bodies.streams[self.name].frame.orientation)
            self._descent.fly(np.array(rotate(to_driver, self._velocity.tolist())))

    def stop(self) -> None:
        self._descent.begin()

    def derived(self) -> Readings:
        return {"odometry": self.bodies.tracks.own_velocity()[0, self._index]}

    def status(self, armed: bool) -> Status | None:
        if armed:
            return Status.TAKING_OFF if self._taking_off else None
        return Status.LANDING if self._landing or self._descent.airborne else None

    def vital_while_waiting(self, sources: Collection[str]) -> Collection[str]:
        return sources

    def danger(self, now: float, command: np.ndarray, armed: bool, match: MatchState) -> str | None:
        """These hold from take-off on, in play or not."""
        if self._descent.airborne:
            self._last_airborne = now
        self._landing = 0 <= now - self._last_airborne < self._flight.landing_seconds
        self.monitor.forgiving = match.phase == "countdown"  # A simulator then moves it to its start.
        off_course = self._wrong_height(now) if armed else None
        return off_course or self.monitor.follow(now, self._velocity, armed)

    def may_send(self, armed: bool, emergency: bool, contested: bool, connected: bool) -> bool:
        return armed

    def may_stop(self, contested: bool) -> bool:
        return False

    def stopping(self, command: np.ndarray) -> bool:
        return self._descent.airborne

    def needs_the_node(self, command: np.ndarray, connected: bool) -> bool:
        """It finishes the landing by itself."""
        return self._descent.airborne and not self._descent.given_way

    def give_way(self, intervention: Intervention | None) -> None:
        if intervention is None:
            return
        if intervention.kind == "command":
            self._descent.give_way()
        elif intervention.kind == "release" and self._descent.given_way:
            self._descent.abandon()
        else:  # One more velocity would cancel the operator's landing.
            self._descent.begin(brake=False)

    def tick(self, steady: float) -> None:
        self._descent.tick(steady)

    def wake(self, seconds: float) -> None:
        self._descent.wake(seconds)

    def failsafe(self, watchdog: str, period: float) -> Failsafe:
        return Rescue(self._descent, self.deployment.timeout)

    def _new_monitor(self) -> FlightMonitor:
        return FlightMonitor(self.deployment, self.name, self.bodies)

    @property
    def _height(self) -> np.float64:
        return self.bodies.heights[self._index]

    def _wrong_height(self, now: float) -> str | None:
        if self._height > self.guard.ceiling:
            return "above the ceiling"
        if not self._taking_off:
            return "it has lost height; is its battery flat?" if self._flight.below(self._height) else None
        if self._climbing_since is None:
            self._climbing_since = now + self._wait
        self._spinning_up = now < self._climbing_since
        if self._spinning_up and self._height > self._resting_height + HEIGHT_TOLERANCE:
            return "its pose has risen before its turn to take off; are two bodies swapped?"
        if now - self._climbing_since > self._flight.landing_seconds + CLIMB_PATIENCE:
            return "it has not reached its height; check its battery, and that its controller follows velocities"
        self._taking_off = self._spinning_up or not self._flight.reached(self._height)
        return None
