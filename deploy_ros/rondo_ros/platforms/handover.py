"""The calls with which control of a robot's motors passes between its own software and Rondo."""

import math
from collections.abc import Sequence
from typing import Any, Protocol

from rondo_core.motors import Call
from rondo_ros.config.calls import CallCodec
from rondo_ros.config.motor_array import MotorCommand
from rondo_ros.platforms.platform import Driver

ANSWER_SECONDS = 5.0
"""Unitree's own clients wait as long."""
RETRY_SECONDS = 1.0
ATTEMPTS = 3
"""A robot may answer that it still has control for a while after it was asked to give that up."""


class MotorDriver(Driver, Protocol):
    """The driver of a robot whose profile has `motors`."""

    def drive(self, command: MotorCommand | None) -> None:
        """Send a command, and repeat it until the next. None ends the repeats."""

    def request(self, call: CallCodec) -> None:
        """Without waiting."""

    def answer(self) -> Any:
        """To the last request, or None so far."""


class Handover:
    """Makes calls in turn, each once the one before has succeeded. After a refusal it begins again."""

    def __init__(self, calls: Sequence[Call], driver: MotorDriver, delay: float = 0.0) -> None:
        """The first call is made `delay` seconds after the first tick."""
        self._calls, self._driver, self._delay = [CallCodec(call) for call in calls], driver, delay
        self._next, self._attempts = 0, 0
        self._due: float | None = None
        """When to make the next call, or to be done."""
        self._deadline = math.inf
        """For the answer that is awaited, if one is."""
        self.succeeded = not calls
        self.failure: str | None = None

    @property
    def over(self) -> bool:
        return self.succeeded or self.failure is not None

    @property
    def begun(self) -> bool:
        """Whether the robot may have acted on a call."""
        return self.succeeded or bool(self._next or self._attempts) or self._deadline < math.inf

    def tick(self, steady: float) -> None:
        if self._due is None:
            self._due = steady + self._delay
        if self.over:
            return
        if self._deadline < math.inf:
            self._await(steady)
        elif steady >= self._due and self._next == len(self._calls):
            self.succeeded = True
        elif steady >= self._due:
            self._driver.request(self._calls[self._next])
            self._deadline = steady + ANSWER_SECONDS
            self._await(steady)

    def _await(self, steady: float) -> None:
        codec = self._calls[self._next]
        answer = self._driver.answer() if codec.call.answered else None
        if codec.call.answered and answer is None:
            if steady > self._deadline:
                self.failure = f"{codec.call.name} does not answer"
            return
        self._deadline = math.inf
        if refusal := codec.refusal(answer):
            self._next, self._attempts, self._due = 0, self._attempts + 1, steady + RETRY_SECONDS
            self.failure = refusal if self._attempts == ATTEMPTS else None
        else:
            self._next, self._due = self._next + 1, steady + codec.call.wait
