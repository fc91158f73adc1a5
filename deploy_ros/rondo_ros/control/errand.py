"""The goal that a robot is driving to, from when it is sent until it is reached or dropped."""

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.readings import GOAL, GOAL_IN_ARENA, Readings
from rondo_ros.config.dimensions import in_a_wall, outside
from rondo_ros.inputs.goal_stream import Goal, GoalStream
from rondo_ros.platforms.platform import Platform

REACHED_METRES = 0.15
"""A robot that has come to rest this near its goal is done with it."""


class Errand:
    """No goal outlives a disarming or a match, so a robot never sets off on an old one."""

    def __init__(self, platform: Platform) -> None:
        deployment, name = platform.deployment, platform.name
        self._pose, self._arena, self._seconds = (
            platform.bodies.streams[name],
            deployment.arena,
            deployment.game.seconds,
        )
        placed = bool(deployment.robots[name].start) or not self._pose.own_frame
        self.stream = GoalStream(name, platform.hardware.profile.goal, self._pose, placed)
        self.goal: Goal | None = None
        self.concerns: list[str] = []
        """Why the last goal was refused or given up, if it was."""
        self._outcome, self._driven, self._period = "none", 0.0, deployment.period

    def __str__(self) -> str:
        """For the diagnostics."""
        if not (self.goal and self._pose.value):
            return self._outcome
        place = self.goal.position
        return f"x = {place.real:.2f}, y = {place.imag:.2f}, {abs(place - self._pose.value.position):.2f} m away"

    def listen(self, armed: bool) -> None:
        """At each control step. A goal that is refused ends the one before, which its sender no longer wants."""
        try:
            if goal := self.stream.take():
                self._require_sound(goal, armed)
                self.goal, self.concerns, self._driven = goal, [], 0.0
        except RondoError as error:
            self.drop("refused")
            self.concerns = [f"a goal on {self.stream.topic} {error}"]

    def drop(self, outcome: str = "dropped") -> None:
        if self.goal or outcome == "refused":
            self.goal, self._outcome = None, outcome

    def readings(self) -> Readings:
        if not (self.goal and (here := self._pose.value)):
            return {GOAL.name: np.zeros(GOAL.shape[-1] or 0)}
        place, back = self.goal.position, here.heading.conjugate()
        offset, heading = (place - here.position) * back, self.goal.heading * back
        return {
            GOAL.name: np.array([offset.real, offset.imag, heading.real, heading.imag, 1]),
            GOAL_IN_ARENA: np.array([place.real, place.imag]),
        }

    def follow(self, command: np.ndarray) -> None:
        """After each step that the policy has taken."""
        if not self.goal:
            return
        self._driven += self._period
        if abs(self.goal.position - self._pose.value.position) < REACHED_METRES and not command.any():
            self.drop("reached")
        elif self._driven > self._seconds:
            self.concerns = [f"gave up its goal at {self}, after game.seconds"]
            self.drop("given up")

    def _require_sound(self, goal: Goal, armed: bool) -> None:
        where = f"is at x = {goal.position.real:.2f}, y = {goal.position.imag:.2f}"
        if not armed:
            raise RondoError("came while it was disarmed; arm it, and send the goal again")
        if outside(goal.position, self._arena):
            length, width = self._arena.size
            raise RondoError(f"{where}, outside the arena of {length:g} × {width:g} m; set arena.size in the roster")
        if in_a_wall(goal.position, self._arena):
            raise RondoError(f"{where}, in a wall of the roster's arena")
