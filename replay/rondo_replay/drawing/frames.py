"""A match as a sequence of frames: what each one shows, and nothing of how it is drawn."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match

TRAIL_SECONDS = 4.0
BLOCK_FRAMES = 250
"""Poses are interpolated this many frames at a time, which bounds memory in a long episode."""


@dataclass(frozen=True)
class Frame:
    """Places are x + iy in the arena's frame, NaN where unknown. Robots come in the roster's order."""

    episode: int
    """Counted from 1."""
    number: int
    """Frames since the episode began."""
    time: float
    """On the match's clock."""
    clock: float
    """Seconds into the episode."""
    score: tuple[int, int]
    obstacles: list[complex]
    trails: np.ndarray
    """`[robot, frame]`: the last `TRAIL_SECONDS`, ending where each robot is now."""
    heading: np.ndarray
    winner: str | None = None
    """Known only while a decided episode's last moment is held."""
    held: float = 0.0
    """For how many seconds it has been."""


@dataclass(frozen=True)
class Screen:
    size: tuple[int, int]
    """In pixels."""
    rate: float
    """Frames a second."""
    grain: bool = False
    """Whether there are colours to spare for the grain of grass."""


def count_frames(match: Match, rate: float, hold: float) -> int:
    return sum(_playing(episode, rate) + _holding(episode, rate, hold) for episode in match.episodes)


def match_frames(match: Match, rate: float, hold: float) -> Iterator[Frame]:
    """Every episode in real time, at `rate` frames a second.

    A decided one's last moment is held for `hold` seconds, because in the log the next begins at once.
    """
    wins: Counter[str | None] = Counter()
    for number, episode in enumerate(match.episodes, 1):
        for frame in _episode_frames(match, number, (wins["blue"], wins["red"]), rate):
            yield frame
        wins[episode.winner] += 1
        for held in range(_holding(episode, rate, hold)):
            yield replace(frame, score=(wins["blue"], wins["red"]), winner=episode.winner, held=(held + 1) / rate)


def frame_times(episode: Episode, rate: float) -> np.ndarray:
    """On the match's clock, by `Frame.number`."""
    return np.append(episode.start + np.arange(_playing(episode, rate) - 1) / rate, episode.end)


def _playing(episode: Episode, rate: float) -> int:
    return math.ceil(round(episode.seconds * rate, 3)) + 1


def _holding(episode: Episode, rate: float, hold: float) -> int:
    return round(hold * rate) if episode.winner else 0


def _episode_frames(match: Match, number: int, score: tuple[int, int], rate: float) -> Iterator[Frame]:
    episode = match.episodes[number - 1]
    tracks = [match.track(robot.name, episode) for robot in match.info.robots]
    moments, trail = frame_times(episode, rate), round(TRAIL_SECONDS * rate)
    count = len(moments)
    # A swarm has a thousand obstacles, which are looked up again only after one has been logged anew.
    moves = np.unique(np.concatenate([[0.0], *(match.tracks[name].time for name in match.info.arena.obstacle_names)]))
    obstacles = lru_cache(maxsize=1)(match.obstacles)
    for first in range(0, count, BLOCK_FRAMES):
        numbers = np.arange(first - trail, min(first + BLOCK_FRAMES, count))
        times = moments[numbers.clip(min=0)]
        position, heading = np.stack([track.at(times) for track in tracks], axis=1)
        for now in range(trail, len(times)):
            # Just before the end, because the next episode's obstacles may share that instant.
            moment = max(episode.start, min(times[now], episode.end - 1e-3))
            yield Frame(
                episode=number,
                number=int(numbers[now]),
                time=times[now],
                clock=times[now] - episode.start,
                score=score,
                obstacles=obstacles(moves[np.searchsorted(moves, moment, "right") - 1]),
                trails=position[:, now - trail : now + 1],
                heading=heading[:, now],
            )
