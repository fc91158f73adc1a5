"""The interface of a platform, and the two that it has with the driver and the watchdog."""

import math
from collections.abc import Collection, Iterator
from typing import ClassVar, Protocol

import numpy as np

from rondo_core.controller import Status
from rondo_core.readings import Readings
from rondo_ros.config.deployment import MEAN_READINGS, Deployment
from rondo_ros.inputs.bodies import Bodies
from rondo_ros.inputs.imu_stream import MeanStream
from rondo_ros.inputs.odometry_stream import OdometryStream
from rondo_ros.inputs.stream import Stream
from rondo_ros.platforms.intervention import Intervention
from rondo_ros.platforms.plausibility.monitor import Monitor
from rondo_ros.platforms.routine import Routine
from rondo_ros.referee.state import MatchState

DISARM_SECONDS = 2.0
"""A fault this long disarms a robot: by then someone may be holding it."""
STOP_SECONDS = 1.0
"""A disarmed node sends stops for this long, and then leaves the robot to whoever else wants to drive it."""


class Driver(Protocol):
    """A robot's driver, as a platform reaches it."""

    @property
    def listening(self) -> bool:
        """Whether anything takes its commands."""

    def send(self, command: np.ndarray) -> None:
        """As the profile's `command` maps it. An empty one is not sent."""

    def call(self, service: str) -> None:
        """One of the profile's `flight`, without waiting."""

    def answered(self) -> bool:
        """Whether the last call has been."""


class Failsafe:
    """It brings a robot to rest whose policy node has fallen silent, where `Platform.stop` alone does not."""

    @property
    def committed(self) -> bool:
        """Whether it has begun what the policy node must not interrupt."""
        return False

    def hear_pulse(self, in_control: bool, steady: float) -> None:
        """Of the policy node that speaks for the robot."""

    def hear_command(self, command: np.ndarray, watchdog: str | None = None) -> None:
        """One that was sent to the robot, by a policy node or by the `watchdog` of that name."""

    def hear_operator(self, commanded: bool) -> None:
        """Before each tick while an operator has the robot, who may have `commanded` it since the last."""

    def tick(self, steady: float) -> None:
        """Take the next step, if one is due."""

    def pending(self, waited: float, connected: bool, operator: bool) -> bool:
        """Whether a watchdog that has wanted to end for `waited` seconds must stay."""
        return False


class Platform:
    """All that differs onboard between kinds of robot. The policy node has one, and so has the watchdog.

    As it is, it serves a robot that a command of zeros stops. The driver may keep its last command for ever, so
    stops are repeated.

    `objection`, `arm`, `send` and `stop` are public. `now` is in seconds on ROS's clock, and `steady` on one that
    cannot jump.
    """

    patience: ClassVar[float] = DISARM_SECONDS
    """For how long a fault may stop the robot without disarming it, in seconds."""
    stays_armed: ClassVar[bool] = True
    """Whether it may wait for a referee, and for the next match."""
    routine_class: ClassVar[type[Routine]] = Routine
    """What excite.launch.py runs in its policy's place."""

    def __init__(self, deployment: Deployment, name: str, driver: Driver) -> None:
        self.deployment, self.name, self.driver = deployment, name, driver
        self.hardware, self.guard = deployment.hardware(name), deployment.guard(name)
        self.bodies = Bodies(deployment, name)
        self.sensors: dict[str, Stream] = {}
        """Those that its policy reads, by the reading's name."""
        for reading, fields in self.hardware.readings.items():
            sensor = self.hardware.profile.readings[reading]
            if reading in MEAN_READINGS:
                self.sensors[reading] = MeanStream(sensor.resolve(name), sensor, fields, deployment.period)
            elif reading == "odometry" and sensor.type == "nav_msgs/msg/Odometry":
                self.sensors[reading] = OdometryStream(sensor.resolve(name), sensor, fields, self.hardware.spec.limits)
            else:
                self.sensors[reading] = Stream(sensor.resolve(name), sensor, fields.read)
        self.own_streams: list[Stream] = []
        """Any that only it reads."""
        self.playing = False
        """Whether the latest step's command is the policy's own."""
        self.balances = False
        """Whether its policy runs while it waits for the referee, with nowhere to go, to keep it on its feet."""
        self.monitor = self._new_monitor()
        """Holds its senses against each other."""
        self._sending = False
        # At the start too, for a robot that an earlier node has left driving.
        self._stops_owed = STOP_SECONDS
        self._listened = 0.0

    @property
    def limp(self) -> bool:
        """Whether its joints are free to leave their last targets."""
        return False

    def objection(self, readings: Readings) -> str | None:
        """Why it must not be armed now, given those of its own readings that have come."""
        return self.monitor.objection()

    def arm(self) -> None:
        self.monitor.reset()
        self._stops_owed, self._listened = STOP_SECONDS, math.inf

    def send(self, command: np.ndarray) -> None:
        """A control step's command, after the guard."""
        self.driver.send(command)

    def stop(self) -> None:
        """Bring it to rest, or begin to. It may be at rest already."""
        self.driver.send(self.guard.stop())

    def disarm(self) -> None:
        """It was armed until now."""
        self.stop()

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

    def danger(self, now: float, command: np.ndarray, armed: bool, match: MatchState) -> str | None:
        """At each control step, with the last command: why it must be disarmed at once, if it must."""
        return self.monitor.follow(now, command, armed and match.plays(self.name))

    def concerns(self, command: np.ndarray) -> Iterator[str]:
        """What is amiss while it waits under that command, but no reason to stop."""
        yield from ()

    def may_send(self, armed: bool, emergency: bool, contested: bool, connected: bool) -> bool:
        """Whether a step's command goes out. Asked once a step; `contested` is by another node that is armed."""
        period = self.deployment.period * connected
        if armed:
            self._sending = True
        else:
            self._listened += period
            self._sending = self.may_stop(contested) and (emergency or self._stops_owed > 0)
            self._stops_owed -= period * self._sending
        return self._sending

    def may_stop(self, contested: bool) -> bool:
        """Whether a disarmed node sends stops. One that has just started listens first, in case another drives."""
        return self._listened >= self.deployment.timeout and not contested

    def stopping(self, command: np.ndarray) -> bool:
        """Whether a node that is disarmed, and last decided on `command`, is still bringing it to rest."""
        return self._sending

    def needs_the_node(self, command: np.ndarray, connected: bool) -> bool:
        """Whether such a node must not end yet."""
        return False

    def heeds(self, intervention: Intervention) -> bool:
        """Whether a command that is not this node's is an operator's."""
        return True

    def give_way(self, intervention: Intervention | None) -> None:
        """An operator has commanded it; or, with None, another policy node is armed."""
        self._stops_owed = 0.0

    def tick(self, steady: float) -> None:
        """Several times a control period."""

    def wake(self, seconds: float) -> None:
        """The node has hung for so long, and the watchdog may have taken over."""

    def failsafe(self, watchdog: str, period: float) -> Failsafe:
        """For the watchdog of that name, which ticks it once a `period`."""
        return Failsafe()

    def _new_monitor(self) -> Monitor:
        """Nothing is known of how it moves, so no pose is a jump."""
        return Monitor(self.deployment, self.name, self.bodies, speed=math.inf, turn_rate=math.inf)
