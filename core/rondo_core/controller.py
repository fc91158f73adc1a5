"""One robot's control step: readings, through the policy and the guard, to a command that is safe to send."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rondo_core.guard import Guard
from rondo_core.policy_file import PolicyFile
from rondo_core.readings import Readings


@dataclass(frozen=True)
class Decision:
    """One control step, with all that is needed to repeat it."""

    readings: Readings
    command: np.ndarray
    step: int = 0
    """How many steps the policy's memory held before this one."""
    fault: str | None = None
    """Why the command is a stop and not the policy's own."""


class Controller:
    """Keeps a policy's memory, and feeds back the command that was really applied."""

    def __init__(self, policy: PolicyFile, guard: Guard) -> None:
        self.policy, self.guard = policy, guard
        self._types = {signal.name: signal.dtype for signal in policy.spec.readings}
        self.reset()

    def reset(self) -> None:
        """Start afresh, as a robot that stands still."""
        self._memory = self.policy.blank_memory(1)
        self._last_command = self.guard.stop()
        self._step = 0

    def step(self, readings: Readings, ages: Mapping[str, float], position: complex | None) -> Decision:
        """Act on one robot's readings, which have no leading axis. The arguments are `Guard.fault`'s."""
        readings = {**readings, "last_command": self._last_command}
        with np.errstate(over="ignore"):  # What overflows float32 is infinite, and the guard says so.
            readings = {name: np.asarray(values, self._types.get(name, "float32")) for name, values in readings.items()}
        if fault := self.guard.fault(readings, ages, position):
            return self.stop(fault, readings)
        command, memory = self.policy.run({name: values[None] for name, values in readings.items()}, self._memory)
        if not (np.isfinite(command).all() and np.isfinite(memory).all()):
            return self.stop("the policy's output is not finite", readings)
        decision = Decision(readings, self.guard.limit(command[0]), self._step)
        self._memory, self._last_command, self._step = memory, decision.command, self._step + 1
        return decision

    def stop(self, reason: str, readings: Readings | None = None) -> Decision:
        """Stop, and forget: memory from before a gap describes a world that has moved on."""
        self.reset()
        return Decision(readings or {}, self.guard.stop(), fault=reason)
