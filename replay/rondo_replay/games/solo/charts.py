"""The solo games' charts: the path on as much of the floor as it takes, and the trunk's height over time."""

import math
from dataclasses import dataclass

import numpy as np

from rondo_replay.drawing.charts import (
    MOST_POINTS,
    PLOT_HEIGHT,
    PLOT_WIDTH,
    PathMap,
    path_data,
    path_map,
    sample_robots,
)
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match


@dataclass(frozen=True)
class EpisodeCharts:
    map: PathMap
    side: int
    """Of the map, in metres."""
    curve: str
    top: float
    """The height at the plot's upper edge, in metres."""
    width: int = PLOT_WIDTH
    height: int = PLOT_HEIGHT


def charts(match: Match, drawn: list[Episode]) -> list[EpisodeCharts]:
    trunk = match.tracks[match.info.robots[0].name]
    top = math.ceil(10 * trunk.attitude[:, 0].max(initial=0.1)) / 10
    episodes = []
    for episode in drawn:
        position = sample_robots(match, episode)[1]
        position -= _middle(known := position[np.isfinite(position)])
        side = math.ceil(max(np.ptp(known.real), np.ptp(known.imag)) * 1.1 + 0.3) if len(known) else 1
        track = trunk.between(episode.start, episode.end).thinned((episode.seconds or 1) / MOST_POINTS)
        across = (track.time - episode.start) / (episode.seconds or 1) * PLOT_WIDTH
        curve = "" if track.flat else path_data(across + 1j * PLOT_HEIGHT * (1 - track.attitude[:, 0] / top))
        episodes.append(EpisodeCharts(path_map(match, episode, position, (side, side)), side, curve, top))
    return episodes


def _middle(places: np.ndarray) -> complex:
    return complex(*((axis.min() + axis.max()) / 2 for axis in (places.real, places.imag))) if len(places) else 0j
