"""Tracking in the video: each tracker's field of view, and the ellipse within which each target is believed to be."""

from typing import cast

import numpy as np

from rondo_core.games.tracking import TrackingRules
from rondo_core.rules import BLUE, RED
from rondo_replay.drawing.colours import GOLD, STEEL, TEAMS, Colour
from rondo_replay.drawing.frames import Frame
from rondo_replay.drawing.marks import Count, Mark
from rondo_replay.drawing.open_floor import OpenFloor
from rondo_replay.drawing.topdown import DOT_RADIUS, OVERSAMPLING, Canvas
from rondo_replay.match.match import Match

DEVIATIONS = 2
"""An ellipse's size. It holds 86% of the belief."""
CLOSE_UP_RANGES, WIDEST_RANGES = 6, 1.5
"""A close-up's width and the longest half-axis that is drawn, in sensor ranges."""
ROOMY_REACH = 60
"""In pixels. Where a sensor's range is shorter than this, there is no room for detail."""
SEEN, KNOWN, LOST = Mark("dot", GOLD), Mark("dot", TEAMS[RED]), Mark("ring", TEAMS[RED])
CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 33))


class TrackingView(OpenFloor):
    hold_seconds = 1.6

    def __init__(self, match: Match, size: tuple[int, int], span: float | None = None) -> None:
        super().__init__(match, size, span)
        self._rules = rules = cast(TrackingRules, match.info.game)
        self.close_up, self.tallied = CLOSE_UP_RANGES * rules.sensor_range, True
        self._targets = np.flatnonzero(self._teams == RED)
        half, reach = np.radians(rules.field_of_view / 2), rules.sensor_range * self._scale
        self._reach, self._roomy = reach, reach >= ROOMY_REACH * OVERSAMPLING
        if self._roomy:  # Even so near, the robots are specks beside their sensors' range.
            self._radii, self.dotted = [max(radius, DOT_RADIUS * OVERSAMPLING) for radius in self._radii], False
        # Enough points for the arc to look round, and no more: a swarm has a thousand of them.
        arc = reach * np.exp(1j * np.linspace(-half, half, int(np.clip(half * np.sqrt(reach) * 1.5, 4, 64))))
        self._wedge = arc if rules.field_of_view == 360 else np.append(0, arc)
        self._seen, self._lost = np.zeros((2, len(self._teams)), bool)

    def verdict(self, frame: Frame) -> str | None:
        return {"blue": "All targets known", "red": "Targets lost"}.get(frame.winner or "")

    def counts(self) -> list[Count]:
        tracking, seen, gone = self._working(BLUE).sum(), self._seen.sum(), self._lost.sum()
        return [
            Count(Mark("dot", TEAMS[BLUE]), int(tracking), "trackers"),
            *super().counts(),
            Count(SEEN, int(seen), "in sight"),
            Count(KNOWN, int(len(self._targets) - seen - gone), "unseen"),
            Count(LOST, int(gone), "lost"),
        ]

    def _follow(self, frame: Frame) -> None:
        super()._follow(frame)
        beliefs = self._match.beliefs.between(self._episode.start, self._episode.end)
        self._beliefs = beliefs.at(np.array([frame.time])) if len(beliefs) else beliefs
        self._lost[self._targets] = self._rules.lost(self._beliefs.position, frame.trails[self._targets, -1]).any(0)
        self._seen[self._targets] = self._beliefs.seen.any(0) & ~self._lost[self._targets]

    def _draw_glows(self, canvas: Canvas, frame: Frame) -> None:
        trackers = np.flatnonzero(self._working(BLUE))
        places = self._pixels(frame.trails[trackers, -1])
        wedges = places[:, None] + (frame.heading[trackers, None] * self._wedge).conj()
        for outline in self._outlines(wedges):
            canvas.pen.polygon(outline, (*TEAMS[BLUE], 70 if self.dotted else 36))
        # Among a swarm's dots they would be a tangle. The close-up has them.
        if len(self._beliefs) and (self._roomy or not self._info.swarm):
            self._draw_beliefs(canvas, frame)

    def _draw_beliefs(self, canvas: Canvas, frame: Frame) -> None:
        """An ellipse far wider than a sensor's range is left out: it would cover its neighbours, and tell nothing."""
        long, short = (DEVIATIONS * self._scale * axis[0, :, None].conj() for axis in self._beliefs.axes)
        estimates = self._pixels(self._beliefs.position[0])
        ellipses = estimates[:, None] + long * CIRCLE.real + short * CIRCLE.imag
        seen, shown = self._seen[self._targets], abs(long[:, 0]) <= WIDEST_RANGES * self._reach
        for chosen, ink in ((shown & ~seen, (*STEEL, 200)), (shown & seen, (*GOLD, 255))):
            for outline in self._outlines(ellipses[chosen]):
                canvas.pen.line(outline, ink, OVERSAMPLING + 1)
        errors = np.stack([estimates, self._pixels(frame.trails[self._targets, -1])], 1)
        for line in self._outlines(errors[shown & ~self._lost[self._targets]]):
            canvas.pen.line(line, (*STEEL, 140), OVERSAMPLING)

    def _mark(self, robot: int) -> Mark | None:
        return LOST if self._lost[robot] else super()._mark(robot)

    def _colour(self, robot: int) -> Colour:
        return GOLD if self._seen[robot] else super()._colour(robot)

    def _outlines(self, shapes: np.ndarray) -> list[list[float]]:
        """Those of `[shape, point]`, in the frame's pixels, that may be in view: as the pen takes them."""
        middle, widths = complex(*self._size) / 2, abs(shapes - shapes[:, :1]).max(1)
        near = abs(shapes[:, 0] - middle) <= abs(middle) + widths
        return shapes[near].view(float).tolist()
