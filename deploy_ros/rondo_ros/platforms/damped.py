"""A robot on legs whose commands carry gains, and whose motors keep the last command for ever.

It is too heavy to be left stiff, and on two legs it topples from any fixed pose. So every stop is damping: it sinks or
falls where it is, pushes against nothing, and stays so whatever dies afterwards.
"""

import math
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any

import numpy as np

from rondo_core.controller import Status
from rondo_core.readings import TWIST, Readings
from rondo_ros.config.deployment import Deployment
from rondo_ros.config.motor_array import MotorCommand
from rondo_ros.inputs.stream import Stream
from rondo_ros.inputs.tilt import Tilt
from rondo_ros.platforms.handover import ANSWER_SECONDS, Handover, MotorDriver
from rondo_ros.platforms.intervention import Intervention
from rondo_ros.platforms.legged import LeggedPlatform
from rondo_ros.platforms.platform import STOP_SECONDS, Failsafe
from rondo_ros.referee.state import MatchState

HOLD_FIRST_SECONDS = 0.1
"""Commands that must be there before control is taken get this long to arrive."""
LAST_WORDS_SECONDS = 0.2
"""Commands of the robot's own controller may still arrive this long after control was taken."""


class Control(Enum):
    """Who has the motors."""

    ROBOT = auto()
    """Its own software, or nobody. Rondo sends nothing."""
    TAKING = auto()
    DRIVING = auto()
    DAMPING = auto()
    OPERATOR = auto()
    """Someone else has begun to command them. Rondo sends nothing until those commands end."""


class DampedPlatform(LeggedPlatform):
    patience = 0.0
    driver: MotorDriver

    def __init__(self, deployment: Deployment, name: str, driver: MotorDriver) -> None:
        super().__init__(deployment, name, driver)
        assert self.hardware.motors
        self._motors = motors = self.hardware.motors
        self._state = Stream(motors.state_topic.resolve(name), motors.state_topic, self._read_state)
        """The angles of all motors."""
        self.own_streams = [self._state]
        self._joints.depth = 1  # Such a message has no stamp, so only the queue knows which is the newest.
        self._tilt = Tilt(self.sensors["gyro"], self.sensors["accelerometer"])
        self.balances = TWIST in self.hardware.spec.readings
        self.control, self._since = Control.ROBOT, 0.0
        """And for how many seconds it has been so, or since an operator's last command."""
        self._ticked: float | None = None
        self._handover = Handover((), driver)
        self._targets = motors.stop.targets
        self._arrived = self._played = False
        """Whether the last targets were all that was asked, and whether they were the policy's."""
        self._pressed = False

    @property
    def limp(self) -> bool:
        return self.control is not Control.DRIVING

    def objection(self, readings: Readings) -> str | None:
        if self.control is Control.OPERATOR:
            return "it has been taken over"
        if self.control is Control.DAMPING:
            return "it is still being stopped; try again in a second"
        if self._state.value is not None and not np.isfinite(self._state.value).all():
            return f"{self._state.topic} has an angle that is not finite"
        if self._pressed:
            return "the stop button of its remote control is pressed"
        if self._fallen:
            mend = "set it upright, or for a policy that gets up set 'guard: {max_tilt: 4}' in the roster"
            return f"its trunk leans by {math.degrees(self._tilt.angle):.0f}°; {mend}"
        return super().objection(readings)

    def arm(self) -> None:
        super().arm()
        settings = self._motors.settings
        self._handover = Handover(settings.take, self.driver, HOLD_FIRST_SECONDS * settings.hold_first)
        self._targets = self._state.value
        self._enter(Control.TAKING if settings.take else Control.DRIVING)

    def send(self, command: np.ndarray) -> None:
        motors = self._motors
        if self.control is Control.TAKING and motors.settings.hold_first:
            self.driver.drive(MotorCommand(self._targets, *motors.holding_gains))
        elif self.control is Control.DRIVING and command.size:
            goal = np.empty_like(self._targets)
            goal[motors.driven], goal[motors.spare] = command, motors.spare_angles
            self._targets = goal if self.playing else self._towards(goal)
            self._arrived, self._played = np.array_equal(self._targets, goal), self.playing
            gains = motors.playing_gains if self.playing else motors.holding_gains
            self.driver.drive(MotorCommand(self._targets, *gains))

    def stop(self) -> None:
        """A robot that Rondo has not taken is left to its own controller, which may be balancing it."""
        if self.control is Control.TAKING and not self._handover.begun:
            self.driver.drive(self._motors.stop if self._motors.settings.hold_first else None)
            self._enter(Control.ROBOT)
        elif self.control in (Control.TAKING, Control.DRIVING, Control.OPERATOR):
            self.driver.drive(self._motors.stop)  # Before anything else that could fail.
            self._enter(Control.DAMPING)
            self._handover = Handover(self._motors.settings.release, self.driver)

    def disarm(self) -> None:
        if self.control is not Control.OPERATOR:
            self.stop()

    def tick(self, steady: float) -> None:
        # Time that the node has slept through does not count, or a stop could be over before it was repeated.
        self._since += min(steady - (self._ticked or steady), self.deployment.timeout / 2)
        self._ticked = steady
        if self.control is Control.TAKING:
            self._handover.tick(steady)
            if self._handover.succeeded and self._state.value is not None and np.isfinite(self._state.value).all():
                self._targets = self._state.value  # It may have lain down or gone slack meanwhile.
                self._enter(Control.DRIVING)
        elif self.control is Control.DAMPING:
            self.driver.drive(self._motors.stop)
            self._handover.tick(steady)
            if self._since > STOP_SECONDS and self._handover.over:
                self._enter(Control.ROBOT)
        elif self.control is Control.OPERATOR and self._since > self.deployment.timeout:
            self.stop()

    def status(self, armed: bool) -> Status | None:
        if self.control is Control.TAKING:
            return Status.TAKING_CONTROL
        if self.control is Control.DRIVING and not self._arrived:
            return Status.RISING
        return None

    def danger(self, now: float, command: np.ndarray, armed: bool, match: MatchState) -> str | None:
        pressed, self._pressed = self._pressed, False
        if pressed and (armed or self.control is Control.OPERATOR):
            self.stop()
            return "the stop button of its remote control was pressed"
        if armed and (danger := self._own_danger(now)):
            return danger
        return super().danger(now, command, armed and not self.limp, match)

    def concerns(self, command: np.ndarray) -> Iterator[str]:
        if not self.playing:  # A policy's targets may well be far from the angles.
            yield "nothing balances it yet"
            yield from super().concerns(command)

    def may_send(self, armed: bool, emergency: bool, contested: bool, connected: bool) -> bool:
        return armed

    def stopping(self, command: np.ndarray) -> bool:
        return self.control is Control.DAMPING

    def needs_the_node(self, command: np.ndarray, connected: bool) -> bool:
        """Even with no driver in sight, as the graph may be wrong, and the stop takes only a second."""
        return self.stopping(command)

    def heeds(self, intervention: Intervention) -> bool:
        """The robot's own controller may use the command topic, until control is taken from it."""
        if intervention.channel != self.hardware.profile.command.resolve(self.name):
            return True
        if intervention.kind == "damping" or not self._motors.settings.take:
            return self.control is not Control.ROBOT or intervention.kind == "command"
        return self.control is Control.OPERATOR or (not self.limp and self._since > LAST_WORDS_SECONDS)

    def give_way(self, intervention: Intervention | None) -> None:
        if intervention and intervention.kind == "damping":
            self.stop()
        elif intervention and self.control in (Control.DRIVING, Control.OPERATOR):
            self._enter(Control.OPERATOR)

    def failsafe(self, watchdog: str, period: float) -> Failsafe:
        return Damping(self)

    def answer_for(self, in_control: bool) -> None:
        """In a watchdog: whether a policy node has the motors, so that they have to be damped if it falls silent."""
        if self.control is not Control.DAMPING:
            self.control = Control.DRIVING if in_control else Control.ROBOT

    @property
    def _fallen(self) -> bool:
        return self._tilt.angle > self.guard.settings.max_tilt

    def _enter(self, control: Control) -> None:
        self.control, self._since = control, 0.0
        self._arrived = self._played = False
        if control in (Control.ROBOT, Control.OPERATOR):
            self.driver.drive(None)

    def _own_danger(self, now: float) -> str | None:
        if self.control is Control.TAKING and self._handover.failure:
            return f"control could not be taken: {self._handover.failure}"
        if self._fallen:
            return "it has fallen"
        for stream in (self._state, self.sensors["gyro"], self.sensors["accelerometer"]):
            if stream.age(now) > self.guard.settings.state_timeout:
                return f"{stream.topic} {stream.complaint or 'is silent'}"
        return None

    def _read_state(self, message: Any) -> np.ndarray:
        self._pressed |= self._motors.pressed(message)
        return self._motors.angles.read(message)

    def _towards(self, goal: np.ndarray) -> np.ndarray:
        """A control step further, for the profile's gains. They may be so stiff that any leap is a blow.

        The guard's ramp would leap from a joint that lies outside its range, and a policy's targets lead its joints.
        """
        last, driven = self._targets.copy(), self._motors.driven
        if self._played:
            last[driven] = self._joints.value
        step = self.guard.settings.ramp_speed * self.deployment.period
        return np.clip(goal, last - step, last + step)


class Damping(Failsafe):
    """The watchdog begins the stop. This tells its platform whether there is anything to stop, and sees it through."""

    def __init__(self, platform: DampedPlatform) -> None:
        self._platform = platform

    @property
    def committed(self) -> bool:
        return self._platform.control is Control.DAMPING

    def hear_pulse(self, in_control: bool, steady: float) -> None:
        self._platform.answer_for(in_control)

    def tick(self, steady: float) -> None:
        self._platform.tick(steady)

    def pending(self, waited: float, connected: bool, operator: bool) -> bool:
        return self.committed and waited < STOP_SECONDS + ANSWER_SECONDS
