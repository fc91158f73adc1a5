"""A robot in a RoboCup match: it does as the GameController says, and tells it how it stands."""

import cmath
import math
from collections.abc import Callable

import numpy as np

from rondo_core.rules import BALL
from rondo_core.standing import FALLEN_TILT
from rondo_ros.control.supervisor import Supervisor
from rondo_ros.referee.game_controller import GameController
from rondo_ros.referee.robocup import answer

FURTHEST = 1e4
"""A tracked place beyond this, in metres, is no place."""


class Competitor:
    def __init__(self, supervisor: Supervisor, announce: Callable[[bool], None]) -> None:
        """Unless the roster gives its side a number, it opens no socket and does nothing.

        It will `announce` whether the teams have changed ends, when it first knows and whenever they do.
        """
        self._supervisor, self._announce, roster = supervisor, announce, supervisor.deployment.roster
        self._link = None
        self._announced: bool | None = None
        if roster.game_controller and (numbers := roster.numbers_of(supervisor.name)):
            self._link = GameController(roster.game_controller, *numbers)

    def follow(self, now: float, steady: float) -> None:
        """Before each control step."""
        if link := self._link:
            link.listen(steady)
            self._supervisor.hold = link.hold(steady)
            if link.order:
                self._supervisor.attack(link.order.attacks_minus_x, now)
                if (changed := self._supervisor.changed_ends) != self._announced:
                    self._announce(changed)
                    self._announced = changed
            link.answer(steady, lambda: self._answer(link, now))

    def close(self) -> None:
        if self._link:
            self._link.close()

    def _answer(self, link: GameController, now: float) -> bytes:
        """A robot that plays from its camera does not know its pose, and gives zeros."""
        supervisor, bodies = self._supervisor, self._supervisor.bodies
        stream = supervisor.sensors.get("accelerometer")
        gravity = stream.reading() if stream else None
        fallen = gravity is not None and bool(gravity[2] < math.cos(FALLEN_TILT) * np.linalg.norm(gravity))
        own, ball = (bodies.moving.index(name) for name in (supervisor.name, BALL))
        places, heading, ages = bodies.tracks.position[0], bodies.tracks.heading[0, own], bodies.ages(now)
        known = np.isfinite(ages) & (abs(places) < FURTHEST) & cmath.isfinite(heading)
        forwards = -1 if link.order and link.order.attacks_minus_x else 1
        pose = (forwards * places[own], cmath.phase(forwards * heading)) if known[own] else (0j, 0.0)
        seen = ((places[ball] - places[own]) * heading.conjugate(), max(ages[ball], 0))
        return answer(link.team, link.player, fallen, pose, seen if known[own] and known[ball] else (0j, -1.0))
