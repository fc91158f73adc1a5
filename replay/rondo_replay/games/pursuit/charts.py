"""Pursuit's charts: where evaders were captured, and how near the pursuers came."""

import math
from dataclasses import dataclass
from typing import cast

import numpy as np

from rondo_core.rules import PursuitRules
from rondo_replay.charts import PLOT_HEIGHT, PLOT_WIDTH, PathMap, path_data, path_map, sample_robots
from rondo_replay.episodes import Episode
from rondo_replay.match import Match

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
    plot: DistancePlot


def charts(match: Match, drawn: list[Episode]) -> list[EpisodeCharts]:
    return [_episode_charts(match, episode) for episode in drawn]


def _episode_charts(match: Match, episode: Episode) -> EpisodeCharts:
    times, position = sample_robots(match, episode)
    paths = path_map(match, episode, position)
    caught = [
        match.tracks[evader].between(episode.start, episode.end).at(np.array([time]))[0][0]
        for evader, time in episode.captured_at().items()
        if evader in match.tracks
    ]
    captures = [point for point in paths.place(np.array(caught, complex)) if np.isfinite(point)]
    return EpisodeCharts(paths, captures, _distance_plot(match, episode, times, position))


def _distance_plot(match: Match, episode: Episode, times: np.ndarray, position: np.ndarray) -> DistancePlot:
    captured_at = episode.captured_at()
    pursuers = position[[robot.team == 0 for robot in match.info.robots]]
    distance = np.full(pursuers.shape, np.nan)
    for robot, evader in zip(match.info.robots, position, strict=True):
        if robot.team == 1:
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
        pursuers=[(robot.name, curve(values)) for robot, values in zip(match.team(0), each, strict=False)],
        nearest=curve(nearest),
        capture_level=PLOT_HEIGHT * (1 - capture_radius / metres),
    )
