"""The control loop of a robot whose motors take gains: its firmware, and its watchdog's platform too."""

from collections.abc import Callable
from types import SimpleNamespace as Message
from typing import Any

import numpy as np

from benchmarks.faults.loop import ControlLoop
from rondo_ros.config.calls import CallCodec
from rondo_ros.config.deployment import Deployment
from rondo_ros.config.motor_array import MotorCommand
from rondo_ros.config.simulated_motors import SimulatedMotors
from rondo_ros.platforms.registry import platform_of
from rondo_sim.run.live import Measurement
from tests.deploy_ros.vendor_messages import install_stand_ins

install_stand_ins()


class Wire:
    """Carries a node's commands and calls to the firmware, as the vendor's messages."""

    listening = True

    def __init__(self, firmware: SimulatedMotors) -> None:
        self._firmware, self._answer = firmware, None
        self._echoed = firmware.codec.echoed(firmware.marked(firmware.codec.state_kind()))
        self.commands: list[MotorCommand] = []
        self.requests: list[Any] = []
        self.tamper: Callable[[Any], Any] = lambda answer: answer
        """From the answer to a call to the one that arrives, or None."""

    def drive(self, command: MotorCommand | None) -> None:
        if command and not (self.commands and self.commands[-1] is command):
            self.commands.append(command)
            self._firmware.receive(self._firmware.codec.write(command, self._echoed))

    def request(self, call: CallCodec) -> None:
        self.requests.append(call.request(len(self.requests)))
        self._answer = self._firmware.serve(call.call.name, self.requests[-1])

    def answer(self) -> Any:
        return self.tamper(self._answer)


class LowLevelLoop(ControlLoop):
    """Of one robot that walks alone."""

    def __init__(self, deployment: Deployment, seed: int) -> None:
        [self.name] = deployment.robots
        self.firmware = SimulatedMotors(deployment.hardware(self.name))
        self.wire = Wire(self.firmware)
        super().__init__(deployment, seed)
        self.supervisor = self.supervisors[self.name]
        self.watchdog = platform_of(deployment, self.name, Wire(self.firmware))
        self._failsafe = self.watchdog.failsafe(self.watches[self.name].name, deployment.period)
        self.twist: Callable[[float], np.ndarray] = lambda seconds: np.zeros(3)
        """What a joystick tells it."""

    @property
    def damped(self) -> bool:
        """Whether the firmware obeys a command with no stiffness."""
        command = self.firmware.command
        return command is not None and not command.stiffness.any() and command.damping.all()

    def _new_driver(self, name: str) -> Wire:
        return self.wire

    def _advance(self, playing: bool, captured: list[int]) -> Measurement:
        self.world.drive_motors(0, self.firmware.command)
        return super()._advance(playing, captured)

    def _exchange_pulses(self, name: str) -> None:
        super()._exchange_pulses(name)
        if "watchdog" in self.silent:
            return
        if "policy" not in self.silent:
            self._failsafe.hear_pulse(self._authorities[name].in_control, self.seconds)
        self._failsafe.tick(self.seconds)
        if self.watches[name].must_stop(self.seconds):
            self.watchdog.stop()

    def _publish(self, measured: Measurement) -> None:
        self._publish_poses(measured)
        supervisor, state = self.supervisor, self.firmware.codec.state_kind()
        for reading, fields in supervisor.hardware.readings.items():
            fields.write(measured.readings[reading][0], state)
        self.firmware.report(state, {name: values[0] for name, values in measured.readings.items()})
        self._send(supervisor.pace.topic, state)
        # It has no stamp, so the node takes each as it comes.
        self._deliver(self._listeners[supervisor.pace.topic], self.now + self.clock_error)
        if supervisor.twist:
            x, y, turn = self.twist(self.seconds).tolist()
            supervisor.twist.receive(Message(linear=Message(x=x, y=y), angular=Message(z=turn)), self.now)
