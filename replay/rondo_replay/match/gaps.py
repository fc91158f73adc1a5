"""The times in play for which the logs have no poses of a body, or no steps of a robot."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from rondo_core.log.format import MatchInfo
from rondo_core.log.steps import Steps
from rondo_replay.match.episodes import Episode
from rondo_replay.match.sources import shortened
from rondo_replay.match.track import GAP_SECONDS, Track


@dataclass(frozen=True)
class Gap:
    body: str
    missing: str
    """`poses` or `steps`."""
    start: float
    end: float


def find_gaps(
    info: MatchInfo, tracks: dict[str, Track], decisions: dict[str, Steps], episodes: list[Episode]
) -> list[Gap]:
    """Of what was logged at all. Obstacles are logged only when they are moved."""
    still, left_at = set(info.arena.obstacle_names), [episode.left_at() for episode in episodes]
    series = [(body, "poses", track.time) for body, track in tracks.items() if body not in still]
    series += [(robot, "steps", np.sort(steps.time)) for robot, steps in decisions.items()]
    longest = max(GAP_SECONDS, 2.5 / info.control_rate) + 1e-3
    return [
        Gap(body, missing, start, end)
        for body, missing, times in series
        if len(times)
        for episode, left in zip(episodes, left_at, strict=True)
        for start, end in _silences(times, episode.start, left.get(body, episode.end), longest)
    ]


def describe_gaps(gaps: list[Gap]) -> list[str]:
    """A line for each series, and one for all the series that have the same gaps."""
    alike: dict[tuple[str, str], list[str]] = {}
    for (body, missing), group in groupby(gaps, lambda gap: (gap.body, gap.missing)):
        own = list(group)
        worst, seconds = max(own, key=lambda gap: gap.end - gap.start), sum(gap.end - gap.start for gap in own)
        when = f"from {worst.start:,.1f} s to {worst.end:,.1f} s"
        when += f", the longest of {len(own):,} that take {seconds:,.1f} s in all" if own[1:] else ""
        alike.setdefault((missing, when), []).append(body)
    return shortened([f"a gap in the {what} of {listed(bodies)} {when}" for (what, when), bodies in alike.items()])


def listed(names: list[str], most: int = 3) -> str:
    return ", ".join(map(repr, names[:most])) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def _silences(times: np.ndarray, start: float, end: float, longest: float) -> Iterator[tuple[float, float]]:
    edges = np.concatenate([[start], times[slice(*np.searchsorted(times, [start, end]))], [end]])
    for index in np.flatnonzero(np.diff(edges) > longest):
        yield float(edges[index]), float(edges[index + 1])
