"""Navigation in the video: each robot's goal, with a thread to it until the robot has arrived."""

from typing import cast

import numpy as np

from rondo_core.games.navigation import NavigationRules
from rondo_core.rules import BLUE
from rondo_replay.drawing.colours import GOLD, STEEL, TEAMS, Colour
from rondo_replay.drawing.frames import Frame
from rondo_replay.drawing.marks import Count, Mark
from rondo_replay.drawing.open_floor import OpenFloor
from rondo_replay.drawing.topdown import OVERSAMPLING, Canvas, xy
from rondo_replay.games.navigation.trips import trips
from rondo_replay.match.match import Match

MOST_THREADS = 32


class NavigationView(OpenFloor):
    hold_seconds = 1.2

    def __init__(self, match: Match, size: tuple[int, int], span: float | None = None) -> None:
        super().__init__(match, size, span)
        self.close_up, self.tallied = 60 * max(robot.radius for robot in match.info.robots), True
        self._ring = cast(NavigationRules, match.info.game).goal_radius * self._scale
        self._numbers = {robot.name: number for number, robot in enumerate(match.info.robots)}
        self._goals: dict[int, complex] = {}
        """By robot: those that are yet to be reached."""
        self._arrived: set[int] = set()

    def verdict(self, frame: Frame) -> str | None:
        return {"blue": "All arrived", "nobody": "Out of time"}.get(frame.winner or "")

    def counts(self) -> list[Count]:
        return [
            Count(Mark("dot", TEAMS[BLUE]), len(self._goals), "under way"),
            Count(Mark("dot", GOLD), len(self._arrived), "arrived"),
            *super().counts(),
        ]

    def _follow(self, frame: Frame) -> None:
        super()._follow(frame)
        now, own = frame.time + 1e-6, trips(self._match, self._episode)
        latest = {self._numbers[each.robot]: each for each in own if each.start <= now and each.robot in self._numbers}
        self._arrived = {robot for robot, each in latest.items() if each.arrival is not None and each.arrival <= now}
        self._goals = {
            robot: each.goal
            for robot, each in latest.items()
            if robot not in self._arrived and not (each.called_off and each.end <= now)
        }

    def _draw_glows(self, canvas: Canvas, frame: Frame) -> None:
        pixels = self._pixels(np.array([*self._goals.values()], complex)).tolist()
        for robot, goal in zip(self._goals, pixels, strict=True):
            canvas.pen.circle(xy(goal), self._ring, (*GOLD, 22))
            canvas.pen.circle(xy(goal), 2 * OVERSAMPLING, GOLD)
            if robot in canvas.robots and len(pixels) <= MOST_THREADS:
                canvas.pen.line([xy(canvas.robots[robot]), xy(goal)], (*STEEL, 70), OVERSAMPLING)

    def _colour(self, robot: int) -> Colour:
        return GOLD if robot in self._arrived else super()._colour(robot)
