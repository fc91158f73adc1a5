"""How an episode went, as curves over time. The report and a swarm's video draw the same ones."""

import math
from dataclasses import dataclass

import numpy as np

from rondo_replay.match.episodes import Episode

POINTS = 121


@dataclass(frozen=True)
class Curve:
    label: str
    kind: str
    """Its style in the report. The video has `aim`, for the game's own measure, and `failures`."""
    heights: np.ndarray
    """At even steps through the episode, from 0 at the foot of the chart to 1 at its top."""


@dataclass(frozen=True)
class Trend:
    seconds: float
    foot: str
    top: str
    """What the heights 0 and 1 stand for."""
    curves: list[Curve]


def trend_times(episode: Episode) -> np.ndarray:
    return np.linspace(episode.start, episode.end, POINTS)


def aim_trend(episode: Episode, label: str, times: np.ndarray, values: np.ndarray) -> Trend:
    """The game's own measure, between the whole numbers that hold it."""
    values = np.interp(trend_times(episode), times, values)
    foot = math.floor(values.min())
    top = max(math.ceil(values.max()), foot + 1)
    return Trend(episode.seconds, f"{foot:g}", f"{top:g}", [Curve(label, "aim", (values - foot) / float(top - foot))])
