"""How hard the evaders were pressed: how well they were encircled, and how often they only just got away."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import cast

import numpy as np

from rondo_core.games.pursuit import PursuitRules
from rondo_core.rules import BLUE, RED
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match

PERIOD = 0.1
RING = 8
"""Only so many pursuers, the nearest, can encircle an evader."""
NEAR_RADII, AWAY_RADII = 1.5, 2.0
"""A near miss begins within the first of these, in capture radii, and ends beyond the second."""
BLOCK_POSES = 500_000


@dataclass(frozen=True)
class NearMiss:
    """At its closest."""

    time: float
    pursuer: str
    evader: str
    distance: float


@dataclass(frozen=True)
class Pressure:
    """Of one episode. Arrays are `[time, evader]`, and NaN for one that is out of play or cannot be placed."""

    encirclement: np.ndarray
    """The share of the circle around it that is not in the widest gap between pursuers: 2/3 for three, evenly set."""
    at_capture: list[float]
    near_misses: list[NearMiss] | None
    """None if no distance is known."""


@lru_cache(maxsize=1)
def pressures(match: Match) -> dict[Episode, Pressure]:
    return {episode: _pressure(match, episode) for episode in match.episodes}


def _pressure(match: Match, episode: Episode) -> Pressure:
    times = np.linspace(episode.start, episode.end, round(episode.seconds / PERIOD) + 1)
    pursuers, evaders = ([robot.name for robot in match.team(team)] for team in (BLUE, RED))
    if not (pursuers and evaders):
        return Pressure(np.empty((0, 0)), [], None)
    blocks = np.array_split(times, 1 + len(times) * len(match.info.robots) // BLOCK_POSES)
    rings = (_rings(*(_places(match, episode, team, block) for team in (pursuers, evaders))) for block in blocks)
    closed, distance, nearest = map(np.concatenate, zip(*rings, strict=True))
    radius, captured = cast(PursuitRules, match.info.game).capture_radius, episode.captured_at()
    at_capture, misses = [], []
    for index, evader in enumerate(evaders):
        known = np.flatnonzero(np.isfinite(distance[:, index]))
        if evader in captured and len(known) and captured[evader] - times[known[-1]] <= 2 * PERIOD:
            at_capture.append(float(closed[known[-1], index]))
        escaped = evader not in captured and episode.winner is not None
        for closest in known[list(_closest_calls(distance[known, index] / radius, escaped))]:
            pursuer = pursuers[nearest[closest, index]]
            misses.append(NearMiss(times[closest], pursuer, evader, float(distance[closest, index])))
    misses.sort(key=lambda miss: miss.time)
    return Pressure(closed, at_capture, misses if np.isfinite(distance).any() else None)


def _places(match: Match, episode: Episode, robots: list[str], times: np.ndarray) -> np.ndarray:
    """`[time, robot]`, and NaN once it has been captured or has failed."""
    left_at = episode.left_at()
    places = match.positions(episode, robots, times).T.copy()
    places[times[:, None] > np.array([left_at.get(name, np.inf) for name in robots]) + 1e-3] = np.nan
    return places


def _rings(pursuers: np.ndarray, evaders: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each evader's encirclement, its distance to the nearest pursuer, and which that is."""
    ring = _nearest(pursuers, evaders)
    offsets = pursuers[np.arange(len(pursuers))[:, None, None], ring] - evaders[..., None]
    bearings = np.sort(np.angle(offsets))  # NaN comes last, so the gap across ±π is added to the known ones.
    across = 2 * np.pi - (np.fmax.reduce(bearings, -1) - bearings[..., 0])
    widest = np.fmax.reduce(np.concatenate([np.diff(bearings), across[..., None]], -1), -1)
    nearest = np.take_along_axis(ring, np.nan_to_num(abs(offsets), nan=np.inf).argmin(-1)[..., None], -1)[..., 0]
    return 1 - widest / (2 * np.pi), np.fmin.reduce(abs(offsets), -1), nearest.astype(np.int16)


def _nearest(pursuers: np.ndarray, evaders: np.ndarray) -> np.ndarray:
    """`[time, evader, RING or fewer]`: which pursuers."""
    if pursuers.shape[1] <= RING:
        return np.broadcast_to(np.arange(pursuers.shape[1]), (*evaders.shape, pursuers.shape[1]))
    from scipy.spatial import KDTree  # Slow to import, and only a large team needs it.

    ring = np.zeros((*evaders.shape, RING), int)
    for rows, chasing, fleeing in zip(ring, pursuers, evaders, strict=True):
        free, chasing = np.isfinite(fleeing), np.where(np.isfinite(chasing), chasing, 1e9)
        rows[free] = KDTree(chasing.view(float).reshape(-1, 2)).query(fleeing[free].view(float).reshape(-1, 2), RING)[1]
    return ring


def _closest_calls(radii: np.ndarray, escaped: bool) -> Iterator[int]:
    """The closest sample of each near miss. An approach that lasts to the end is one only if it `escaped`."""
    near, approach = np.flatnonzero(radii <= NEAR_RADII), np.cumsum(radii > AWAY_RADII)
    for samples in np.split(near, np.flatnonzero(np.diff(approach[near])) + 1) if len(near) else ():
        if escaped or approach[samples[0]] < approach[-1]:
            yield samples[radii[samples].argmin()]
