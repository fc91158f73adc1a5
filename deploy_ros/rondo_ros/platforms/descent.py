"""How a drone comes down: from a stream of velocities to its own landing, with its motors running all the way.

A Crazyflie obeys the last velocity until it is released from it, and each velocity cancels a planned landing.
Released with no plan, it stops its motors at once. So the landing is asked for before the release, and again after
it, in case a late velocity came between. One that is already landing ignores the request.
"""

from collections.abc import Generator, Iterator

import numpy as np

from rondo_core.flight import SILENCE_SECONDS, Flight
from rondo_ros.platforms.platform import Driver, Failsafe

HAND_OVER = ("land", "release", "land")
PAUSES = (0.05, 0.4)
"""Before each hand-over, in seconds. Services can overtake a topic, so the second mends what a straggler cancels."""
ANSWER_SECONDS = 1.0
OPERATOR_SECONDS = 0.5
"""A drone is landed when an operator who was flying it has sent nothing for this long. Its firmware levels out then."""
LANDING_PATIENCE = 10.0
"""A watchdog that is ending waits this long, in seconds, for a live policy node to land its drone."""
HOVER = np.zeros(3)


class Descent:
    """It needs no pose. Tick it every few hundredths of a second; `speed` is that of a simulator's clock."""

    def __init__(self, driver: Driver, flight: Flight, ceiling: float, speed: float) -> None:
        self._driver, self._speed, self._sink_speed = driver, speed, flight.climb_speed
        self._sink_seconds = ceiling / flight.climb_speed + 1
        self.airborne = False
        """It has been sent velocities, and would fall without more."""
        self.given_way = False
        """An operator is sending it commands, and the landing waits for them to end."""
        self._steps: Iterator[None] | None = None
        self._steady = 0.0

    @property
    def under_way(self) -> bool:
        return self._steps is not None

    def fly(self, velocity: np.ndarray) -> None:
        if not self.under_way:
            self.airborne = True
            self._driver.send(velocity)

    def begin(self, brake: bool = True) -> None:
        """Unless it is on the floor already, where a landing would start its motors."""
        if self.airborne and not self.under_way:
            self._steps = self._land(brake)

    def give_way(self) -> None:
        """At each of an operator's commands, which would cancel a landing."""
        if self.airborne:
            self.given_way, self._steps = True, self._land_after_the_operator()

    def abandon(self) -> None:
        """It needs no more from this node."""
        self.airborne, self.given_way, self._steps = False, False, None

    def wake(self, seconds: float) -> None:
        """After a hang that the watchdog will have seen, whose landing a velocity would cancel."""
        self.airborne &= seconds < SILENCE_SECONDS
        self.given_way, self._steps = False, self._land(brake=False) if self.airborne else None

    def tick(self, steady: float) -> None:
        self._steady = steady
        try:
            if self._steps:
                next(self._steps)
        except StopIteration:
            self.abandon()

    def _land_after_the_operator(self) -> Iterator[None]:
        yield from self._wait(OPERATOR_SECONDS / max(1, self._speed))
        self.given_way = False
        yield from self._land(brake=False)

    def _land(self, brake: bool) -> Iterator[None]:
        if brake:
            self._driver.send(HOVER)
        for pause in PAUSES:
            yield from self._wait(pause / max(1, self._speed))
            deadline = self._steady + ANSWER_SECONDS
            for service in HAND_OVER:
                if not (yield from self._ask(service, deadline)):
                    yield from self._sink()
                    return

    def _sink(self) -> Iterator[None]:
        """With no help from the driver's services: for long enough to come down from the ceiling."""
        for _ in self._wait(self._sink_seconds / self._speed):
            if not self._driver.listening:
                return
            self._driver.send(np.array([0, 0, -self._sink_speed]))
            yield
        yield from self._wait(PAUSES[0])
        yield from self._ask("release", self._steady + ANSWER_SECONDS)

    def _ask(self, service: str, deadline: float) -> Generator[None, None, bool]:
        self._driver.call(service)
        while not self._driver.answered():
            if self._steady > deadline:
                return False
            yield
        return True

    def _wait(self, seconds: float) -> Iterator[None]:
        end = self._steady + seconds
        while self._steady < end:
            yield


class Rescue(Failsafe):
    """It lands a drone whose policy node has fallen silent in the air."""

    def __init__(self, descent: Descent, timeout: float) -> None:
        self._descent, self._timeout, self._heard = descent, timeout, 0.0
        self._airborne = False
        """As the policy node last said."""

    @property
    def committed(self) -> bool:
        return self._descent.under_way

    def hear_pulse(self, in_control: bool, steady: float) -> None:
        self._airborne, self._heard = in_control, steady

    def hear_operator(self, commanded: bool) -> None:
        if commanded:
            self._descent.give_way()

    def tick(self, steady: float) -> None:
        if self._airborne and steady - self._heard > self._timeout:
            self._airborne, self._descent.airborne = False, True
            self._descent.begin()
        self._descent.tick(steady)

    def pending(self, waited: float, connected: bool, operator: bool) -> bool:
        """The policy node lands a drone once it misses the watchdog, unless it has died."""
        return not operator and (self.committed or (self._airborne and waited < self._timeout + LANDING_PATIENCE))
