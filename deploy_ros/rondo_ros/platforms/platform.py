"""The interface of a platform."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from typing import ClassVar

import numpy as np

from rondo_core.controller import Status
from rondo_core.readings import Readings
from rondo_ros.config.deployment import MEAN_READINGS, Deployment
from rondo_ros.inputs.bodies import Bodies
from rondo_ros.inputs.imu_stream import MeanStream
from rondo_ros.inputs.stream import Stream
from rondo_ros.platforms.driver import Driver
from rondo_ros.platforms.failsafe import Failsafe
from rondo_ros.platforms.intervention import Intervention
from rondo_ros.platforms.plausibility.monitor import Monitor
from rondo_ros.referee.state import MatchState

DISARM_SECONDS = 2.0
"""A fault this long disarms a robot: by then someone may be holding it."""


class Platform(ABC):
    """All that differs onboard between kinds of robot. The policy node has one, and so has the watchdog.

    `objection`, `arm`, `send` and `stop` are public. `now` is in seconds on ROS's clock, and `steady` on one that
    cannot jump.
    """

    patience: ClassVar[float] = DISARM_SECONDS
    """For how long a fault may stop the robot without disarming it, in seconds."""
    stays_armed: ClassVar[bool] = True
    """Whether it may wait for a referee, and for the next match."""
    monitor: Monitor
    """Holds its senses against each other."""

    def __init__(self, deployment: Deployment, name: str, driver: Driver) -> None:
        self.deployment, self.name, self.driver = deployment, name, driver
        self.hardware, self.guard, self.bodies = deployment.hardware(name), deployment.guard(name), Bodies(deployment)
        self.sensors: dict[str, Stream] = {}
        """Those that its policy reads, by the reading's name."""
        for reading, fields in self.hardware.readings.items():
            sensor = self.hardware.profile.readings[reading]
            if reading in MEAN_READINGS:
                self.sensors[reading] = MeanStream(sensor.resolve(name), sensor, fields, deployment.period)
            else:
                self.sensors[reading] = Stream(sensor.resolve(name), sensor, fields.read)
        self.witnesses: dict[str, Stream] = {}
        """Those that only the monitor reads, if they are there."""

    def objection(self, readings: Readings) -> str | None:
        """Why it must not be armed now, given those of its own readings that have come."""
        return self.monitor.objection()

    def arm(self) -> None:
        self.monitor.reset()

    def send(self, command: np.ndarray) -> None:
        """A control step's command, after the guard."""
        self.driver.send(command)

    def stop(self) -> None:
        """Bring it to rest, or begin to. It may be at rest already."""
        self.driver.send(self.guard.stop())

    def derived(self) -> Readings:
        """Readings of its own body that no sensor gives."""
        return {}

    def posture(self) -> Readings:
        """Those that the log wants even while it is stopped."""
        return {}

    def status(self, armed: bool) -> Status | None:
        """What it is busy with, before it can play or be armed again."""
        return None

    def vital_while_waiting(self, sources: Collection[str]) -> Collection[str]:
        """Which of the sources that it plays by it also needs between matches. With none, it just rests."""
        return ()

    @abstractmethod
    def danger(self, now: float, command: np.ndarray, armed: bool, match: MatchState) -> str | None:
        """At each control step, with the last command: why it must be disarmed at once, if it must."""

    def concerns(self, command: np.ndarray) -> Iterator[str]:
        """What is amiss while it waits under that command, but no reason to stop."""
        yield from ()

    def may_send(self, armed: bool, emergency: bool, contested: bool, connected: bool) -> bool:
        """Whether a step's command goes out. Asked once a step; `contested` is by another node that is armed."""
        return armed

    def may_stop(self, contested: bool) -> bool:
        """Whether a node that ends while disarmed sends a last stop."""
        return False

    @abstractmethod
    def stopping(self, command: np.ndarray) -> bool:
        """Whether a node that is disarmed, and last decided on `command`, is still bringing it to rest."""

    def needs_the_node(self, command: np.ndarray, connected: bool) -> bool:
        """Whether such a node must not end yet."""
        return False

    def give_way(self, intervention: Intervention | None) -> None:
        """An operator has commanded it; or, with None, another policy node is armed."""

    def tick(self, steady: float) -> None:
        """Several times a control period."""

    def wake(self, seconds: float) -> None:
        """The node has hung for so long, and the watchdog may have taken over."""

    def failsafe(self, watchdog: str, period: float) -> Failsafe:
        """For the watchdog of that name, which ticks it once a `period`."""
        return Failsafe()
