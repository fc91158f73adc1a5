"""From logs to what each robot was told and what it did, and where bodies were left to themselves."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.games.soccer import SoccerRules
from rondo_core.log.format import Entrant
from rondo_core.log.reader import MatchLog
from rondo_core.log.steps import COMMAND
from rondo_core.rules import BALL
from rondo_core.settings import suggest

CLEARANCE = 0.04
"""A body nearer than this to another or to a wall, in metres, may be touching it."""
LONGEST_LATENCY = 0.1
"""Poses that all come later than this after their stamps, in seconds, can only be stamped by a clock that is behind."""


@dataclass(frozen=True)
class Series:
    """Samples in order of time, all finite."""

    times: np.ndarray
    values: np.ndarray
    """`[sample, column]`"""

    @staticmethod
    def of(times: np.ndarray, values: np.ndarray) -> "Series":
        """Of samples with one time, the first is kept."""
        finite = np.isfinite(times) & np.isfinite(values).all(1)
        times, first = np.unique(times[finite], return_index=True)
        return Series(times, values[finite][first].astype(float))

    def between(self, start: float, end: float) -> "Series":
        span = slice(*np.searchsorted(self.times, [start, end]))
        return Series(self.times[span], self.values[span])

    def covers(self, start: float, end: float, gap: float) -> bool:
        """Whether no more than `gap` seconds of that time pass without a sample."""
        return bool(np.diff([start, *self.between(start, end).times, end]).max() <= gap)

    def held(self, times: np.ndarray | float) -> np.ndarray:
        """The last sample at or before each time, or else the first."""
        return self.values[(np.searchsorted(self.times, times, side="right") - 1).clip(0)]

    def means(self, edges: np.ndarray) -> np.ndarray:
        """`[..., window, column]`: of the held samples, between neighbours among the times `edges` `[..., edge]`."""
        sums = np.pad(np.cumsum(self.values[:-1] * np.diff(self.times)[:, None], 0), ((1, 0), (0, 0)))
        last = (np.searchsorted(self.times, edges, side="right") - 1).clip(0)
        integral = sums[last] + (edges - self.times[last])[..., None] * self.values[last]
        return np.diff(integral, axis=-2) / np.diff(edges)[..., None]


@dataclass(frozen=True)
class Record:
    """One robot, or the ball, in one log."""

    log: MatchLog
    name: str
    radius: float

    @property
    def period(self) -> float:
        return 1 / self.log.info.control_rate

    @property
    def start(self) -> float:
        return first_step(self.log)

    @property
    def odometric(self) -> bool:
        """Whether its poses are known to be its own odometry."""
        return self.name in self.log.odometric

    @property
    def pose_lag(self) -> float:
        """By how many seconds its poses may be timed too late."""
        lag = self.log.pose_lags.get(self.name, 0.0)
        return lag if lag < LONGEST_LATENCY else 0.0

    def poses(self, name: str | None = None) -> Series:
        """x, y, a yaw that does not wrap, and the height. By default its own."""
        if (name := name or self.name) not in self.log.poses:
            return Series(np.empty(0), np.empty((0, 4)))
        rows = self.log.poses[name]
        poses = Series.of(rows[:, 0], np.column_stack([rows[:, 1:], self.log.attitudes[name][:, 0]]))
        poses.values[:, 2] = np.unwrap(poses.values[:, 2])
        return poses

    def attitudes(self) -> Series:
        """Its orientation, as quaternions w, x, y, z."""
        return Series.of(self.log.poses[self.name][:, 0], self.log.attitudes[self.name][:, 1:])

    def commands(self, columns: int) -> Series:
        return Series.of(*self.log.decisions[self.name].series(COMMAND, (columns,)))

    def readings(self, name: str, columns: int) -> Series:
        """At the times of the control steps that read them.

        Of a noisy sensor, one that repeats the last was not measured anew. A coarse or an exact one mostly repeats.
        """
        read = Series.of(*self.log.decisions[self.name].series(name, (columns,)))
        news = np.diff(read.values, axis=0, prepend=np.nan).any(1)
        return Series(read.times[news], read.values[news]) if news.sum() > len(read.times) / 2 else read

    def disturbances(self) -> np.ndarray:
        """The times, in order, at which it was put in place, or may have touched something or been on a slope."""
        info, own = self.log.info, self.poses()
        place, bounds = own.values[:, :2], np.array(info.arena.size) / 2 - self.radius - CLEARANCE
        if isinstance(info.game, SoccerRules):
            bounds = np.minimum(bounds, np.array(info.arena.size) / 2 - info.game.border)
        disturbed = (abs(place) > bounds).any(1)
        radii = {robot.name: robot.radius for robot in info.robots if robot.name != self.name}
        radii |= {each.name: each.reach for each in info.arena.objects}
        for name, radius in (radii | dict.fromkeys(info.arena.obstacle_names, info.arena.obstacle_radius)).items():
            if (other := self.poses(name)).times.size:
                distance = np.hypot(*(other.held(own.times)[:, :2] - place).T)
                disturbed |= distance < self.radius + radius + CLEARANCE
        kinds = ("start", "restart") if self.name == BALL else ("start",)
        return np.sort([*own.times[disturbed], *(time for time, event in self.log.events if event.kind in kinds)])


def first_step(log: MatchLog) -> float:
    """The time of its first control step."""
    return min((float(steps.time[0]) for steps in log.decisions.values() if steps), default=0.0)


def robots_of(logs: Sequence[MatchLog], names: Collection[str]) -> tuple[Entrant, list[Record]]:
    """The named robots, or else the first that has readings and its like on its side; and one that stands for all."""
    driven = [(log, robot) for log in logs for robot in log.info.robots if log.decisions.get(robot.name)]
    if not driven:
        raise RondoError("the logs hold no robot's commands; record one with excite.launch.py, or a smaller match")
    known = dict.fromkeys(robot.name for _, robot in driven)
    for name in sorted({*names} - {*known}):
        raise RondoError(f"--robot: the logs hold no commands of '{name}'; {suggest(name, known)}")
    if names:
        chosen = [(log, robot) for log, robot in driven if robot.name in names]
    else:
        sensing = [(log, robot) for log, robot in driven if log.decisions[robot.name].has().any()]
        _, first = (sensing or driven)[0]
        chosen = [(log, robot) for log, robot in sensing or driven if _kind(robot) == _kind(first)]
    if len(models := sorted({robot.model for _, robot in chosen})) > 1:
        raise RondoError(f"--robot: one file describes one kind of robot, and these are {' and '.join(models)}")
    return chosen[0][1], [Record(log, robot.name, robot.radius) for log, robot in chosen]


def balls_of(logs: Sequence[MatchLog]) -> list[Record]:
    games = ((log, log.info.game) for log in logs if BALL in log.poses)
    return [Record(log, BALL, game.ball_radius) for log, game in games if isinstance(game, SoccerRules)]


def _kind(robot: Entrant) -> tuple[str, int]:
    return robot.model, robot.team
