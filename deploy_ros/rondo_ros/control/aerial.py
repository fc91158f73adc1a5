"""A drone's supervisor. Arming takes it up, and whatever would stop a robot on wheels lands it and disarms it."""

import math

import numpy as np

from rondo_core.controller import Decision, Runnable
from rondo_core.flight import HEIGHT_TOLERANCE
from rondo_core.readings import Readings
from rondo_ros.config.deployment import Deployment
from rondo_ros.control.supervisor import WAITING, Supervisor
from rondo_ros.inputs.rotations import conjugate, rotate
from rondo_ros.platforms.descent import Driver
from rondo_ros.referee.state import MatchState

TAKING_OFF, LANDING = "taking off", "landing"
SPIN_UP_SECONDS = 1.0
"""From arming to the first velocity. Brushless motors need it, and a drone that is slow to rise counts as a fault."""
TURN_SECONDS, TURNS = 0.7, 8
"""Drones take off one after another, in so many turns. Two whose poses are swapped would else climb and fly alike."""
CLIMB_PATIENCE = 4.0
"""A take-off may last this much longer than a landing does."""


class AerialSupervisor(Supervisor):
    def __init__(self, deployment: Deployment, name: str, driver: Driver, routine: Runnable | None = None) -> None:
        super().__init__(deployment, name, routine)
        assert deployment.flight
        self._flight, self._driver, self.descent = deployment.flight, driver, deployment.descent(name, driver)
        self._climbing_since: float | None = None
        turn = [robot.name for robot in deployment.lineup.driven].index(name) % TURNS
        self._wait, self._spinning_up = SPIN_UP_SECONDS + turn * TURN_SECONDS, False
        self._resting_height = self._height
        self._velocity = np.zeros(3)
        """The last that it was sent, in the arena's frame."""
        self._last_airborne, self._landing, self._watched = -math.inf, False, 0.0

    @property
    def state(self) -> str:
        if self.armed:
            return super().state if self._climbing_since is None else TAKING_OFF
        return LANDING if self._landing or self.descent.airborne else super().state

    def arm(self, now: float, steady: float) -> None:
        super().arm(now, steady)
        self._climbing_since, self._velocity = now + self._wait, np.zeros(3)
        self._resting_height = self._height
        if (services := self.hardware.profile.flight) and services.arm:
            self._driver.call("arm")

    def disarm(self) -> None:
        super().disarm()
        self.descent.begin()

    def follow(self, match: MatchState, steady: float) -> None:
        under_way = ("countdown", "playing")
        ended = self._refereed and self.match.phase in under_way and match.phase not in under_way
        super().follow(match, steady)
        if ended or (match.phase == "playing" and self.name in match.captured):
            self.disarm()

    def watch_clock(self, now: float, steady: float) -> bool:
        upset, gap, self._watched = super().watch_clock(now, steady), steady - self._watched, steady
        if self.clock.hung:
            self.descent.wake(gap)
        return upset

    def step(self, now: float, steady: float) -> Decision:
        self.bodies.update()
        upset, self._upset = self._upset, None
        if self.descent.airborne:
            self._last_airborne = now
        self._landing = 0 <= now - self._last_airborne < self._flight.landing_seconds
        if not self.armed:
            self._monitor.reset()
            self._forget_a_dead_referee(steady)
            return self._controller.stop(self.state)
        self._spinning_up = self._climbing_since is not None and now < self._climbing_since
        self._monitor.forgiving = self.match.phase == "countdown"  # A simulator then moves it to its start.
        if reason := upset or self._danger(now, steady) or self._monitor.fault(now, self._velocity):
            decision = self._controller.stop(reason)
        else:
            if self._flight.reached(self._height):
                self._climbing_since = None
            if self.state in (TAKING_OFF, WAITING):
                return self._controller.stop(self.state)
            if lost := self._lost_object(now):
                decision = self._controller.stop(lost)
            else:
                decision = self._controller.step(self._readings(now), self.ages(now, steady), self._position)
        if decision.fault:
            self.fault = self._explain(decision.fault)
            self.disarm()
        return decision

    def fly(self, command: np.ndarray) -> None:
        """Send a step's level command, turned into the driver's frame and with the climb that holds its height."""
        if self.armed and not self._spinning_up:
            level = complex(*command) * self.bodies.tracks.heading[0, self._index]
            self._velocity = np.array([level.real, level.imag, self._flight.hold(self._height)])
            to_driver = conjugate(self.tracked[self.name].frame.orientation)
            self.descent.fly(np.array(rotate(to_driver, self._velocity.tolist())))

    def objection(self, now: float, steady: float) -> str | None:
        if self.state == LANDING:
            return "it cannot be armed until it has landed"
        if abs(self._height) > HEIGHT_TOLERANCE:
            return f"its pose is at z = {self._height:.2f} m; put it on the floor, and set z to zero there"
        if self.match.phase == "playing" and self.name in self.match.captured:
            return "it has been captured; arm it when the match is over"
        if self._refereed and steady - self._referee_heard > self.deployment.timeout:
            return "no referee is heard, and a drone does not take off to wait for one"
        return super().objection(now, steady)

    @property
    def _height(self) -> np.float64:
        return self.bodies.heights[self._index]

    def _danger(self, now: float, steady: float) -> str | None:
        """These hold from take-off on, in play or not."""
        guard = self._controller.guard
        if reason := self._hindrance() or guard.fault({}, self.ages(now, steady), self._position):
            return reason
        if self._height > guard.ceiling:
            return "above the ceiling"
        if self._spinning_up and self._height > self._resting_height + HEIGHT_TOLERANCE:
            return "its pose has risen before its turn to take off; are two bodies swapped?"
        if self._climbing_since is None:
            return "it has lost height; is its battery flat?" if self._flight.below(self._height) else None
        if now - self._climbing_since > self._flight.landing_seconds + CLIMB_PATIENCE:
            return "it has not reached its height; check its battery, and that its controller follows velocities"
        return None

    def _sensed(self) -> Readings:
        return {**super()._sensed(), "odometry": self.bodies.tracks.own_velocity()[0, self._index]}
