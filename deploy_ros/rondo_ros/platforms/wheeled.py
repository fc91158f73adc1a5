"""On wheels a stop is a twist of zero. The driver may keep its last command for ever, so stops are repeated."""

import math

import numpy as np

from rondo_ros.config.deployment import Deployment
from rondo_ros.inputs.imu_stream import ImuStream
from rondo_ros.platforms.driver import Driver
from rondo_ros.platforms.intervention import Intervention
from rondo_ros.platforms.platform import Platform
from rondo_ros.platforms.plausibility.wheels import IMU, WheelMonitor
from rondo_ros.referee.state import MatchState

STOP_SECONDS = 1.0
"""A disarmed node sends stops for this long, and then leaves the robot to whoever else wants to drive it."""


class WheeledPlatform(Platform):
    def __init__(self, deployment: Deployment, name: str, driver: Driver) -> None:
        super().__init__(deployment, name, driver)
        if imu := self.hardware.profile.imu:
            self.witnesses[IMU] = ImuStream(imu.resolve(name), imu)
        self.monitor = WheelMonitor(deployment, name, self.bodies, self.sensors | self.witnesses)
        self._sending = False
        # At the start too, for a robot that an earlier node has left driving.
        self._stops_owed = STOP_SECONDS
        self._listened = 0.0

    def arm(self) -> None:
        super().arm()
        self._stops_owed, self._listened = STOP_SECONDS, math.inf

    def danger(self, now: float, command: np.ndarray, armed: bool, match: MatchState) -> str | None:
        return self.monitor.follow(now, command, armed and match.plays(self.name))

    def may_send(self, armed: bool, emergency: bool, contested: bool, connected: bool) -> bool:
        period = self.deployment.period * connected
        if armed:
            self._sending = True
        else:
            self._listened += period
            self._sending = self.may_stop(contested) and (emergency or self._stops_owed > 0)
            self._stops_owed -= period * self._sending
        return self._sending

    def may_stop(self, contested: bool) -> bool:
        """A node that has just started listens first, in case another is driving."""
        return self._listened >= self.deployment.timeout and not contested

    def stopping(self, command: np.ndarray) -> bool:
        return self._sending

    def give_way(self, intervention: Intervention | None) -> None:
        self._stops_owed = 0.0
