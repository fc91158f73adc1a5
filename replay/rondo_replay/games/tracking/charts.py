"""Tracking's charts: which targets were lost in the end, and how well they were known on the way."""

import math
from dataclasses import dataclass

import numpy as np

from rondo_replay.analysis.trend import Curve, Trend, trend_times
from rondo_replay.drawing.charts import PathMap, TrendPlot, episode_map, trend_plot
from rondo_replay.games.tracking.statistics import lost_at_end
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match


@dataclass(frozen=True)
class EpisodeCharts:
    map: PathMap
    lost: list[complex]
    """On the map."""
    trend: TrendPlot


def charts(match: Match, drawn: list[Episode]) -> list[EpisodeCharts]:
    return [_episode_charts(match, episode) for episode in drawn]


def trend(match: Match, episode: Episode) -> Trend:
    beliefs = match.beliefs.between(episode.start, episode.end)
    if not beliefs.values.size:
        return Trend(episode.seconds, "", "", [])
    means = np.interp(trend_times(episode), beliefs.time, beliefs.log_det.mean(1))
    foot, top = math.floor(means.min()), math.floor(means.max()) + 1
    return Trend(episode.seconds, str(foot), str(top), [Curve("mean log det", "aim", (means - foot) / (top - foot))])


def _episode_charts(match: Match, episode: Episode) -> EpisodeCharts:
    names = lost_at_end(match, episode) or []
    paths = episode_map(match, episode, apart=set(names))
    places = match.places(episode, dict.fromkeys(names, episode.end))
    return EpisodeCharts(paths, paths.known(places), trend_plot(trend(match, episode)))
