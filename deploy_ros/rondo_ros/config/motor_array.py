"""Between the messages of a low-level interface and arrays with an entry for each motor, in the profile's order."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rondo_core.controller import JOINT_ANGLES
from rondo_core.errors import RondoError
from rondo_core.motors import EACH
from rondo_core.policy_file import PolicySpec
from rondo_core.profile import Profile
from rondo_core.readings import joint_signal
from rondo_ros.config.checksums import StructChecksum
from rondo_ros.config.fields import FieldMap
from rondo_ros.config.messages import Field, interface, plain


class MotorCommand(NamedTuple):
    """A motor's torque is stiffness × (target − angle) − damping × velocity."""

    targets: np.ndarray
    stiffness: np.ndarray
    damping: np.ndarray


class MotorArray:
    """A profile's `motors`, fitted to a policy. It needs no message's type."""

    def __init__(self, profile: Profile, spec: PolicySpec, source: str) -> None:
        assert profile.motors and spec.limits.gains
        self.profile, self.settings, self.source = profile, profile.motors, source
        names, columns = self.settings.names, spec.outputs[0].columns
        for joint in (joint for joint in columns if joint not in names):
            raise RondoError(
                f"{source}: motors.joints lacks '{joint}', which the policy moves; add it, or mend its name"
            )
        self.driven = np.array([names.index(joint) for joint in columns])
        """For each column of the policy's command, its motor."""
        self.spare = np.setdiff1d(np.arange(len(names)), self.driven)
        """The motors that the policy leaves out."""
        held = dict(spec.limits.held)
        self.spare_angles = np.array([held.get(names[motor], 0.0) for motor in self.spare])
        self.holding_gains = np.array([[motor.stiffness, motor.damping] for motor in self.settings.joints]).T
        self.playing_gains = self.holding_gains.copy()
        """Both are `[stiffness or damping, motor]`."""
        self.playing_gains[:, self.driven] = spec.limits.gains.stiffness, spec.limits.gains.damping
        zeros = np.zeros(len(names))
        self.stop = MotorCommand(zeros, zeros, zeros + self.settings.stop_damping)
        self.targets = FieldMap(profile.command, joint_signal("command", names), f"{source}: command")
        self.state_topic = profile.readings[JOINT_ANGLES]
        self.angles = FieldMap(
            self.state_topic, joint_signal(JOINT_ANGLES, names), f"{source}: readings.{JOINT_ANGLES}"
        )
        self.button = self.settings.stop_button and Field(self.settings.stop_button.field)

    def pressed(self, state: Any) -> bool:
        """Whether the stop button is, in a message of the joint angles."""
        button = self.settings.stop_button
        return bool(button and self.button and int(self.button.get(state)) & button.mask)


class CommandCodec:
    """Writes and reads commands. It checks the profile against the types of the command and of the state."""

    def __init__(self, motors: MotorArray) -> None:
        self._motors, settings, channel = motors, motors.settings, motors.profile.command
        self.kind = interface(channel.type, channel.topic)
        self.state_kind = interface(motors.state_topic.type, motors.state_topic.topic)
        blank, state = self.kind(), self.state_kind()
        motors.targets.check(blank)
        motors.angles.check(state)

        def source(key: str) -> str:
            return f"{motors.source}: motors.{key}: {channel.type}"

        self._gains = [self._each(settings.stiffness), self._each(settings.damping)]
        for key, fields in zip(("stiffness", "damping"), self._gains, strict=True):
            for field in fields:
                field.converted(blank, 0.0, source(key))
        self._fixed = [
            (field, field.converted(blank, value, source("fixed")))
            for path, value in settings.fixed.items()
            for field in self._each(path)
        ]
        self.echoes = {Field(own): Field(theirs) for own, theirs in settings.echo.items()}
        """From a command's field to the state's."""
        for own, theirs in self.echoes.items():
            if (kind := theirs.type_in(state)) not in (bool, int, float, str):
                raise RondoError(f"{motors.source}: motors.echo: {motors.state_topic.type} has no '{theirs.path}'")
            own.converted(blank, kind(), source("echo"))
        if motors.button and motors.button.type_in(state) not in (bool, int):
            raise RondoError(
                f"{motors.source}: motors.stop_button: {motors.state_topic.type} has no int '{motors.button.path}'"
            )
        self._checksum = settings.checksum and StructChecksum(settings.checksum, blank, source("checksum"))

    def echoed(self, state: Any) -> dict[Field, Any]:
        """What commands have to repeat of a message of the joint angles."""
        return {own: plain(theirs.get(state)) for own, theirs in self.echoes.items()}

    def write(self, command: MotorCommand, echoed: Mapping[Field, Any]) -> Any:
        message = self._motors.targets.write(command.targets, self.kind())
        for fields, gains in zip(self._gains, (command.stiffness, command.damping), strict=True):
            for field, gain in zip(fields, gains.tolist(), strict=True):
                field.set(message, gain)
        for field, value in (*self._fixed, *echoed.items()):
            field.set(message, value)
        return self.sealed(message)

    def sealed(self, message: Any) -> Any:
        """The same message, with its checksum made anew."""
        if self._checksum:
            setattr(message, self._checksum.field, self._checksum.of(message))
        return message

    def read(self, message: Any) -> MotorCommand:
        gains = (np.array([field.get(message) for field in fields], float) for fields in self._gains)
        return MotorCommand(self._motors.targets.read(message), *gains)

    def require_valid(self, message: Any, echoed: Mapping[Field, Any]) -> None:
        """Refuse a command that the robot would."""
        if self._checksum and getattr(message, self._checksum.field) != self._checksum.of(message):
            raise RondoError("has a wrong checksum")
        for field, value in (*self._fixed, *echoed.items()):
            if not _same(field.get(message), value):
                raise RondoError(f"has {field.path} = {field.get(message)}, not {value}")

    def is_stop(self, message: Any) -> bool:
        """Whether a command is this profile's own stop."""
        try:
            command = self.read(message)
        except RondoError:
            return False
        return not command.stiffness.any() and np.allclose(command.damping, self._motors.stop.damping)

    def _each(self, path: str) -> list[Field]:
        places = range(len(self._motors.settings.joints) if EACH in path else 1)
        return [Field(path.replace(EACH, f"[{place}]")) for place in places]


def _same(sent: Any, wanted: Any) -> bool:
    """A real number may have passed through float32."""
    return bool(np.isclose(sent, wanted) if isinstance(wanted, float) else sent == wanted)
