"""How an episode went, as curves over time. The report and a swarm's video draw the same ones."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rondo_core.rules import BLUE
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match

POINTS = 121


@dataclass(frozen=True)
class Curve:
    label: str
    kind: Literal["aim", "failures"]
    """The game's own measure, or the share of blue that has failed."""
    heights: np.ndarray
    """At `trend_times`, from 0 at the foot of the chart to 1 at its top."""


@dataclass(frozen=True)
class Trend:
    seconds: float
    foot: str
    top: str
    """What the heights 0 and 1 stand for."""
    curves: list[Curve]


def trend_times(episode: Episode) -> np.ndarray:
    return np.linspace(episode.start, episode.end, POINTS)


def share_by(times: np.ndarray, moments: list[float], total: int) -> np.ndarray:
    """At each of `times`, the share of `total` things that have happened, given when each did."""
    return np.searchsorted(np.sort(moments), times, "right") / max(total, len(moments), 1)


def failure_curves(match: Match, episode: Episode) -> list[Curve]:
    """One, or none if no blue robot failed."""
    failed_at, blues = episode.failed_at(), match.team(BLUE)
    moments = [failed_at[robot.name] for robot in blues if robot.name in failed_at]
    return [Curve("blue failed", "failures", share_by(trend_times(episode), moments, len(blues)))] if moments else []
