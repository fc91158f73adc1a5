"""How an episode went, as curves over time. The report and a swarm's video draw the same ones."""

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
