"""One robot's control step: readings, through the policy and the guard, to a command that is safe to send."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Protocol

import numpy as np

from rondo_core.guard import SPEED_SHARE, Guard, held_back
from rondo_core.policy_file import PolicySpec
from rondo_core.readings import Readings

JOINT_ANGLES = "joint_angles"


class Status(str, Enum):
    """What a robot is doing, as its diagnostics and its log give it."""

    DISARMED = "disarmed"
    EMERGENCY = "emergency stop"
    TAKING_CONTROL = "taking control"
    RISING = "moving to the stance"
    TAKING_OFF = "taking off"
    WAITING = "waiting for the referee"
    NO_GOAL = "waiting for a goal"
    DRIVING = "driving"
    STOPPED = "stopped"
    CAPTURED = "captured"
    LANDING = "landing"
    FINISHED = "finished"

    __str__ = str.__str__


class Runnable(Protocol):
    """A `PolicyFile`, or what stands in for one."""

    spec: PolicySpec

    def blank_memory(self, robots: int) -> np.ndarray: ...

    def run(self, readings: Readings, memory: np.ndarray) -> tuple[np.ndarray, np.ndarray]: ...


@dataclass(frozen=True)
class Decision:
    """One control step, with all that is needed to repeat it."""

    readings: Readings
    command: np.ndarray
    """Empty if nothing is to be sent: a humanoid gets no targets until it is known where its joints are."""
    step: int = 0
    """How many steps the policy's memory held before this one."""
    fault: str | None = None
    """Why the command is the guard's and not the policy's own. It is a `Status` if nothing is wrong."""


class Controller:
    """Keeps a policy's memory, and feeds back the command that was really applied. Call it once a control period."""

    def __init__(self, policy: Runnable, guard: Guard) -> None:
        self.policy, self.guard = policy, guard
        self._types = {signal.name: signal.dtype for signal in policy.spec.readings}
        self._period = 1 / policy.spec.control_rate
        self.reset()

    def _forget(self) -> None:
        self._memory, self._step = self.policy.blank_memory(1), 0

    def reset(self, command: np.ndarray | None = None) -> None:
        """Start afresh, as a robot that stands still.

        A humanoid then ramps to the stance from wherever it is next measured. Given the `command` that it is
        holding, it plays from there at once instead.
        """
        self._forget()
        self.last_command = self.guard.stop() if command is None else np.array(command, float)
        self.ready = command is not None or not self.guard.on_legs
        """Whether the policy may take the next step."""
        self._stops = 0

    @property
    def message(self) -> np.ndarray | None:
        """What it says to its teammates after its last step, `[message_size]`. A robot that has stopped is silent."""
        return self.policy.spec.message(self._memory)[0] if self._step else None

    def step(
        self,
        readings: Readings,
        ages: Mapping[str, float],
        position: complex | None,
        speed_share: Callable[[np.ndarray], float] | None = None,
    ) -> Decision:
        """Act on one robot's readings, which have no leading axis. `ages` and `position` are `Guard.fault`'s.

        `speed_share` is a collision monitor's: how much of a twist's velocity it lets through.
        """
        readings = self._complete(readings)
        if fault := self.guard.fault(readings, ages, position):
            return self.stop(fault, readings)
        if not self.ready:
            return self._rise(Status.RISING, readings)
        command, memory = self.policy.run({name: values[None] for name, values in readings.items()}, self._memory)
        if not (np.isfinite(command).all() and np.isfinite(memory).all()):
            return self.stop("the policy's output is not finite", readings)
        command = self.guard.limit(command[0], self.last_command, self._period)
        if speed_share and (share := speed_share(command)) < 1:
            readings[SPEED_SHARE] = np.array([share], np.float32)
        decision = Decision(readings, held_back(command, self.policy.spec.limits, readings), self._step)
        self._memory, self.last_command, self._step, self._stops = memory, decision.command, self._step + 1, 0
        return decision

    def stand(
        self, reason: Status, readings: Readings, ages: Mapping[str, float], position: complex | None
    ) -> Decision:
        """For a robot that is to play soon: keep to the stance, or hover, unless the guard finds a fault."""
        readings = self._complete(readings)
        fault = self.guard.fault(readings, ages, position)
        return self.stop(fault, readings) if fault else self._rise(reason, readings)

    def stop(self, reason: str, readings: Readings | None = None) -> Decision:
        """Stop, and forget: memory from before a gap describes a world that has moved on."""
        self._forget()
        self.last_command = self.guard.halt(self.last_command, self._period, self._stops * self._period)
        self.ready, self._stops = not self.guard.on_legs, self._stops + 1
        return Decision(readings or {}, self.last_command, fault=reason)

    def _rise(self, reason: str, readings: Readings) -> Decision:
        self._forget()
        start = self.last_command if self.last_command.size else self.guard.within_range(readings[JOINT_ANGLES])
        self.last_command = self.guard.rise(start, self._period)
        self.ready, self._stops = np.array_equal(self.last_command, self.guard.stance), 0
        return Decision(readings, self.last_command, fault=reason)

    def _complete(self, readings: Readings) -> Readings:
        readings = {**readings, "last_command": self.last_command}
        with np.errstate(over="ignore"):  # What overflows float32 is infinite, and the guard says so.
            return {name: np.asarray(values, self._types.get(name, "float32")) for name, values in readings.items()}
