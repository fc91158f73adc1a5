"""The firmware behind a low-level interface, as the simulator node plays it."""

from typing import Any

import numpy as np

from rondo_core.controller import JOINT_ANGLES
from rondo_core.errors import RondoError
from rondo_core.readings import JOINT_VELOCITIES, Readings, joint_signal
from rondo_ros.config.calls import CallCodec
from rondo_ros.config.deployment import Hardware
from rondo_ros.config.fields import FieldMap
from rondo_ros.config.motor_array import CommandCodec, MotorCommand

MACHINE = 5
"""What it puts in each integer of its state that commands have to echo."""


class SimulatedMotors:
    """It keeps the last valid command for ever, and obeys it from when every call of `take` has been made in turn."""

    def __init__(self, hardware: Hardware) -> None:
        assert hardware.motors
        self._motors = motors = hardware.motors
        self.codec = CommandCodec(motors)
        self._takes = [CallCodec(call) for call in motors.settings.take]
        self._releases = [CallCodec(call) for call in motors.settings.release]
        self._made = 0
        """How many of the calls that take control."""
        self._received: MotorCommand | None = None
        self._obeyed: MotorCommand | None = None
        self._spare_angles = motors.spare_angles
        self._echoed = self.codec.echoed(self.marked(self.codec.state_kind()))
        self._velocities = None
        if (sensor := hardware.profile.readings.get(JOINT_VELOCITIES)) and sensor.topic == motors.state_topic.topic:
            signal = joint_signal(JOINT_VELOCITIES, motors.settings.names)
            self._velocities = FieldMap(sensor, signal, f"{motors.source}: readings.{JOINT_VELOCITIES}")

    @property
    def calls(self) -> list[CallCodec]:
        return [*self._takes, *self._releases]

    @property
    def command(self) -> MotorCommand | None:
        """What the policy's joints obey, in its order. None while the robot's own controller has them."""
        return self._obeyed and MotorCommand(*(column[self._motors.driven] for column in self._obeyed))

    def receive(self, message: Any) -> None:
        """Raises a RondoError for a command that it ignores."""
        self.codec.require_valid(message, self._echoed)
        command = self.codec.read(message)
        if not np.isfinite(command).all() or min(command.stiffness.min(), command.damping.min()) < 0:
            raise RondoError("has a value that is not finite, or a gain below zero")
        if self._made == len(self._takes) or self._motors.settings.hold_first:
            self._received = command
        if self._made == len(self._takes):
            self._obey(command)

    def serve(self, name: str, request: Any) -> Any:
        """Act on a request to the profile's service or topic of that name. None is no answer."""
        known = [codec for codec in self.calls if codec.call.name == name and codec.matches(request)]
        if self._made < len(self._takes) and (due := self._takes[self._made]) in known:
            self._made += 1
            if self._made == len(self._takes):
                self._obey(self._received or self._motors.stop)
            return due.answer(request)
        if self._releases and self._releases[-1] in known and self._made:
            self._made, self._received = 0, None
            self._obey(self._motors.stop)
        return known[0].answer(request) if known else None

    def report(self, state: Any, readings: Readings) -> None:
        """Complete a message of the joint angles, given the readings of the policy's joints.

        The model has the other joints fixed, so they are told as being wherever they were last sent.
        """
        motors, angles, velocities = self._motors, readings[JOINT_ANGLES], readings.get(JOINT_VELOCITIES, 0.0)
        for fields, driven, spare in ((motors.angles, angles, self._spare_angles), (self._velocities, velocities, 0.0)):
            if fields:
                values = np.empty(len(motors.settings.joints))
                values[motors.driven], values[motors.spare] = driven, spare
                fields.write(values, state)
        self.marked(state)

    def _obey(self, command: MotorCommand) -> None:
        self._obeyed, spare = command, self._motors.spare
        self._spare_angles = np.where(command.stiffness[spare] > 0, command.targets[spare], self._spare_angles)

    def marked(self, state: Any) -> Any:
        """The same message, with what commands have to echo."""
        for field in self.codec.echoes.values():
            if field.type_in(state) is int:
                field.set(state, MACHINE)
        return state
