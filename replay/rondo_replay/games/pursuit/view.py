"""Pursuit in the video: obstacles, capture radii and lines of sight."""

import math
from typing import cast

import numpy as np
from PIL import ImageDraw

from rondo_core.games.pursuit import PursuitRules
from rondo_core.rules import BLUE, RED
from rondo_replay.analysis.sight import OpponentSightings
from rondo_replay.drawing.colours import FLOOR, GOLD, STONE, TEAMS, Colour, mix
from rondo_replay.drawing.frames import Frame
from rondo_replay.drawing.marks import Count, Mark
from rondo_replay.drawing.open_floor import OpenFloor
from rondo_replay.drawing.topdown import FLASH_SECONDS, OVERSAMPLING, Canvas, xy
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match

CAPTURED = Mark("ring", mix(FLOOR, GOLD, 0.7))
CLOSE_UP_RADII = 20
"""A close-up is this many capture radii across."""
BYSTANDER = 0.05
"""What a free evader is worth to a close-up, where a capture is worth 1."""


class ArenaView(OpenFloor):
    hold_seconds = FLASH_SECONDS

    def __init__(self, match: Match, size: tuple[int, int], span: float | None = None) -> None:
        super().__init__(match, size, span)
        rules = cast(PursuitRules, match.info.game)
        self._capture_radius, self._lifts = rules.capture_radius, rules.remove_captured
        self.close_up = math.ceil(CLOSE_UP_RADII * rules.capture_radius)
        self.tallied |= len(match.team(RED)) > 1
        sights = {
            index: OpponentSightings(match.decisions[robot.name])
            for index, robot in enumerate(match.info.robots)
            if robot.team == BLUE
        }
        self._sights = {index: sight for index, sight in sights.items() if len(sight.time)}

    def verdict(self, frame: Frame) -> str | None:
        escaped = "Time is up" if self._match.episodes[frame.episode - 1].captures else "Escaped"
        return {"blue": "Captured", "red": escaped}.get(frame.winner or "")

    def counts(self) -> list[Count]:
        captured = int((self._captured >= 0).sum())
        return [
            Count(Mark("dot", TEAMS[BLUE]), int(self._working(BLUE).sum()), "pursuing"),
            *super().counts(),
            Count(Mark("dot", TEAMS[RED]), int((self._teams == RED).sum()) - captured, "free"),
            Count(CAPTURED if self._lifts or self.dotted else Mark("dot", STONE), captured, "captured"),
        ]

    def removed(self, episode: Episode) -> dict[str, float]:
        return episode.captured_at() if self._lifts else {}

    def interest(self, episode: Episode, start: float, end: float) -> tuple[np.ndarray, np.ndarray]:
        captured_at = episode.captured_at()
        fates = {robot.name: captured_at.get(robot.name, np.inf) for robot in self._match.team(RED)}
        fates = {evader: time for evader, time in fates.items() if time >= start}
        places = self._match.places(episode, {evader: min(time, end) for evader, time in fates.items()})
        return places, np.where(np.array(list(fates.values())) <= end, 1, BYSTANDER)

    def _follow(self, frame: Frame) -> None:
        super()._follow(frame)
        self._captured = self._since(self._episode.captured_at(), frame)

    def _draw_glows(self, canvas: Canvas, frame: Frame) -> None:
        """The capture radius around each free evader, the flash where one has just been captured; and sight lines."""
        radius = self._capture_radius * self._scale
        for index, place in canvas.robots.items():
            progress = self._captured[index] / FLASH_SECONDS
            if self._teams[index] == RED and progress < 0 and not self.dotted:
                canvas.pen.circle(xy(place), radius, (*TEAMS[RED], 22), (*TEAMS[RED], 120), OVERSAMPLING + 1)
            canvas.flash(place, max(radius, self._radii[index] * (2 if self.dotted else 1)), GOLD, progress)
        for line in self._pixels(self._sight_lines(frame)).tolist():
            if all(map(self._in_view, line)):
                _draw_sight_line(canvas.pen, *line)

    def _mark(self, robot: int) -> Mark | None:
        """Where a captured evader is no longer there, or is a dot like the obstacles, a ring takes its place."""
        return CAPTURED if self._captured[robot] >= 0 and (self._lifts or self.dotted) else None

    def _colour(self, robot: int) -> Colour:
        return STONE if self._captured[robot] > FLASH_SECONDS * 1.1 else super()._colour(robot)

    def _sight_lines(self, frame: Frame) -> np.ndarray:
        """`[line, 2]`: a pursuer's place, and that of the evader it sees.

        A reading is late, noisy and nameless, so the line goes to the evader nearest to where it points.
        """
        able = [index for index in self._sights if self._failed[index] < 0]
        pursuers, free = frame.trails[able, -1], (self._teams == RED) & (self._captured <= frame.held)
        seen = pursuers + frame.heading[able] * np.array([self._sights[index].at(frame.time) for index in able])
        evaders = frame.trails[free, -1]
        looking, evaders = np.isfinite(seen), evaders[np.isfinite(evaders)]
        if not len(evaders):
            return np.empty((0, 2), complex)
        nearest = abs(seen[looking, None] - evaders).argmin(1)
        return np.stack([pursuers[looking], evaders[nearest]], axis=1)


def _draw_sight_line(pen: ImageDraw.ImageDraw, start: complex, end: complex) -> None:
    """Hairlines side by side, because the thickness of Pillow's wide lines flickers as they turn."""
    aside = 1j if abs((end - start).real) > abs((end - start).imag) else 1
    for shift in (-aside, 0, aside):
        pen.line([xy(start + shift), xy(end + shift)], (*GOLD, 100))
