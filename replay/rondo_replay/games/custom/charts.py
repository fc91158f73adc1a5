"""Its charts: the paths, the targets that were left in the end, and the score on the way."""

import math
from dataclasses import dataclass

import numpy as np

from rondo_replay.analysis.trend import Curve, Trend, trend_times
from rondo_replay.drawing.charts import PathMap, TrendPlot, episode_map, trend_plot
from rondo_replay.games.custom.rulings import rulings
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match


@dataclass(frozen=True)
class EpisodeCharts:
    map: PathMap
    targets: list[complex]
    """On the map."""
    trend: TrendPlot


def charts(match: Match, drawn: list[Episode]) -> list[EpisodeCharts]:
    return [_episode_charts(match, episode) for episode in drawn]


def trend(match: Match, episode: Episode) -> Trend:
    ruled = rulings(match)[episode]
    scores = np.interp(trend_times(episode), ruled.times, ruled.scores)
    foot = math.floor(scores.min())
    top = max(math.ceil(scores.max()), foot + 1)
    return Trend(episode.seconds, f"{foot:g}", f"{top:g}", [Curve("score", "aim", (scores - foot) / float(top - foot))])


def _episode_charts(match: Match, episode: Episode) -> EpisodeCharts:
    paths, (x, y, worth) = episode_map(match, episode), rulings(match)[episode].targets[-1].T
    return EpisodeCharts(paths, paths.known((x + 1j * y)[worth > 0]), trend_plot(trend(match, episode)))
