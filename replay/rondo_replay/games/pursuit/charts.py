"""Pursuit's charts: where evaders were captured, when, and how near the pursuers came."""

import math
from dataclasses import dataclass
from typing import cast

import numpy as np

from rondo_core.rules import BLUE, RED, PursuitRules
from rondo_replay.analysis.trend import Curve, Trend, failure_curves, share_by, trend_times
from rondo_replay.drawing.charts import (
    PLOT_HEIGHT,
    PLOT_WIDTH,
    PathMap,
    TrendPlot,
    episode_map,
    path_data,
    sample_robots,
    trend_plot,
)
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match

MOST_CURVES = 8
"""With more pursuers than this, only the nearest one's distance is drawn."""


@dataclass(frozen=True)
class DistancePlot:
    """Distance to the nearest free evader against time, in a box of `PLOT_WIDTH` by `PLOT_HEIGHT`."""

    seconds: float
    metres: float
    """At the top of the box."""
    pursuers: list[tuple[str, str]]
    """Each one's name and path."""
    nearest: str
    capture_level: float
    width: int = PLOT_WIDTH
    height: int = PLOT_HEIGHT


@dataclass(frozen=True)
class EpisodeCharts:
    map: PathMap
    captures: list[complex]
    """On the map."""
    plot: DistancePlot | None
    """None for a swarm, where some pursuer is always near some evader."""
    trend: TrendPlot | None
    """None for a few pursuers of one evader."""


def charts(match: Match, drawn: list[Episode]) -> list[EpisodeCharts]:
    return [_episode_charts(match, episode) for episode in drawn]


def trend(match: Match, episode: Episode) -> Trend:
    captured = share_by(trend_times(episode), list(episode.captured_at().values()), len(match.team(RED)))
    return Trend(
        episode.seconds, "0", "100%", [Curve("red captured", "aim", captured), *failure_curves(match, episode)]
    )


def _episode_charts(match: Match, episode: Episode) -> EpisodeCharts:
    captured_at = episode.captured_at()
    paths = episode_map(match, episode, apart=captured_at)
    return EpisodeCharts(
        paths,
        paths.known(match.places(episode, captured_at)),
        plot=None if match.info.swarm else _distance_plot(match, episode),
        trend=trend_plot(trend(match, episode)) if match.info.swarm or len(match.team(RED)) > 1 else None,
    )


def _distance_plot(match: Match, episode: Episode) -> DistancePlot:
    times, position = sample_robots(match, episode)
    captured_at, failed_at = episode.captured_at(), episode.failed_at()
    pursuers = position[[robot.team == BLUE for robot in match.info.robots]]
    for robot, places in zip(match.team(BLUE), pursuers, strict=True):
        places[times > failed_at.get(robot.name, np.inf)] = np.nan
    distance = np.full(pursuers.shape, np.nan)
    for robot, evader in zip(match.info.robots, position, strict=True):
        if robot.team == RED:
            free = times <= captured_at.get(robot.name, np.inf)
            distance = np.fmin(distance, np.where(free, abs(pursuers - evader), np.nan))
    nearest = np.fmin.reduce(distance, axis=0, initial=np.nan)
    each = distance if len(distance) <= MOST_CURVES else distance[:0]
    capture_radius = cast(PursuitRules, match.info.game).capture_radius
    metres = math.ceil(np.fmax.reduce([capture_radius, *nearest, *each.ravel()]))
    across = np.linspace(0, PLOT_WIDTH, len(times))

    def curve(values: np.ndarray) -> str:
        return path_data(across + 1j * PLOT_HEIGHT * (1 - values / metres))

    return DistancePlot(
        seconds=episode.seconds,
        metres=metres,
        pursuers=[(robot.name, curve(values)) for robot, values in zip(match.team(BLUE), each, strict=False)],
        nearest=curve(nearest),
        capture_level=PLOT_HEIGHT * (1 - capture_radius / metres),
    )
