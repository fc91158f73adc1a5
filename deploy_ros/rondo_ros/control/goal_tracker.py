"""The goal that a robot is driving to, from when it is sent until it is reached or dropped."""

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.readings import AT_THE_GOAL, GOAL, GOAL_IN_ARENA, Readings
from rondo_ros.config.dimensions import in_a_wall, outside
from rondo_ros.inputs.goal_stream import Goal, GoalStream
from rondo_ros.platforms.platform import Platform


class GoalTracker:
    """A robot holds a goal only while it may drive to it, so it never sets off on an old one."""

    def __init__(self, platform: Platform) -> None:
        deployment, name = platform.deployment, platform.name
        self._pose = platform.bodies.streams[name]
        self._arena, self._seconds = deployment.arena, deployment.game.seconds
        placed = bool(deployment.robots[name].start) or not self._pose.own_frame
        self.stream = GoalStream(name, platform.hardware.profile.goal, self._pose, placed)
        self.goal: Goal | None = None
        self.concerns: list[str] = []
        """Why the last goal was refused, dropped or given up, if it was."""
        self._outcome = "none"
        self._sent, self._match, self._resets = 0.0, 0, 0
        """When the goal came, in which match, and after how many resets of the odometry."""

    def __str__(self) -> str:
        """For the diagnostics."""
        if not (self.goal and self._pose.value):
            return self._outcome
        return f"{_named(self.goal)}, {abs(self.goal.position - self._pose.value.position):.2f} m away"

    def listen(self, now: float, match: int, hindrance: str | None) -> None:
        """At each control step, with the match's number, and why the robot may not drive if it may not."""
        if hindrance or match != self._match:
            self.drop(hindrance or "another match has begun")
        elif self._pose.resets != self._resets:
            self.drop(f"{self._pose.topic} was reset")
        elif now - self._sent > self._seconds:
            self.drop("game.seconds have passed since it was sent")
        try:
            if goal := self.stream.take():
                self._require_sound(goal, hindrance)
                self.goal, self.concerns = goal, []
                self._sent, self._match, self._resets = now, match, self._pose.resets
        except RondoError as error:  # Whoever sent it no longer wants the one before.
            self.goal, self._outcome, self.concerns = None, "refused", [f"a goal on {self.stream.topic} {error}"]

    def drop(self, reason: str) -> None:
        if self.goal:
            self.concerns = [f"dropped its goal at {_named(self.goal)}, as {reason}"]
            self.goal, self._outcome = None, "dropped"

    def readings(self) -> Readings:
        if not (self.goal and (here := self._pose.value)):
            return {}
        place, back = self.goal.position, here.heading.conjugate()
        offset, heading = (place - here.position) * back, self.goal.heading * back
        return {
            GOAL.name: np.array([offset.real, offset.imag, heading.real, heading.imag, 1]),
            GOAL_IN_ARENA: np.array([place.real, place.imag]),
        }

    def follow(self, command: np.ndarray) -> None:
        """After each step that the policy has taken."""
        if self.goal and abs(self.goal.position - self._pose.value.position) < AT_THE_GOAL and not command.any():
            self.goal, self._outcome = None, "reached"

    def _require_sound(self, goal: Goal, hindrance: str | None) -> None:
        if hindrance:
            raise RondoError(f"was refused, as {hindrance}; send it again once that has changed")
        if outside(goal.position, self._arena):
            sides = "{:g} × {:g} m".format(*self._arena.size)
            raise RondoError(f"is at {_named(goal)}, outside the arena of {sides}; set arena.size in the roster")
        if in_a_wall(goal.position, self._arena):
            raise RondoError(f"is at {_named(goal)}, in a wall of the roster's arena")


def _named(goal: Goal) -> str:
    return f"x = {goal.position.real:.2f}, y = {goal.position.imag:.2f}"
