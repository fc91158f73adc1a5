"""A match as a sequence of frames: what each one shows, and nothing of how it is drawn."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rondo_replay.episodes import Episode
from rondo_replay.match import Match
from rondo_replay.sight import Sight

TRAIL_SECONDS = 4.0
FLASH_SECONDS = 0.8
"""Also how long a decided episode's last moment is held: in the log, the next one begins at once."""
BLOCK_FRAMES = 500
"""Poses are interpolated this many frames at a time, which bounds memory in a long episode."""


@dataclass(frozen=True)
class Frame:
    """Places are x + iy in the arena's frame, NaN where unknown. Robots come in the roster's order."""

    episode: int
    """Counted from 1."""
    number: int
    """Frames since the episode began."""
    clock: float
    """Seconds into the episode."""
    score: tuple[int, int]
    obstacles: list[complex]
    trails: np.ndarray
    """`[robot, frame]`: the last `TRAIL_SECONDS`, ending where each robot is now."""
    heading: np.ndarray
    captured: np.ndarray
    """`[robot]`: seconds since it was captured; negative while it is free."""
    sight_lines: np.ndarray
    """`[line, 2]`: a pursuer's place, and that of the evader it sees."""
    winner: str | None = None


def count_frames(match: Match, rate: float) -> int:
    return sum(_playing(episode, rate) + _holding(episode, rate) for episode in match.episodes)


def match_frames(match: Match, rate: float) -> Iterator[Frame]:
    """Every episode in real time, at `rate` frames a second."""
    sights = [Sight.from_decisions(match.decisions[robot.name]) for robot in match.info.robots]
    wins: Counter[str | None] = Counter()
    for number, episode in enumerate(match.episodes, 1):
        for frame in _episode_frames(match, number, (wins["blue"], wins["red"]), sights, rate):
            yield frame
        wins[episode.winner] += 1
        last = replace(frame, score=(wins["blue"], wins["red"]), winner=episode.winner)
        for held in range(_holding(episode, rate)):
            yield replace(last, captured=last.captured + (held + 1) / rate)


def _playing(episode: Episode, rate: float) -> int:
    return math.ceil(round(episode.seconds * rate, 3)) + 1


def _holding(episode: Episode, rate: float) -> int:
    return round(FLASH_SECONDS * rate) if episode.winner else 0


def _episode_frames(
    match: Match, number: int, score: tuple[int, int], sights: list[Sight], rate: float
) -> Iterator[Frame]:
    episode, robots = match.episodes[number - 1], match.info.robots
    tracks = [match.tracks[robot.name].between(episode.start, episode.end) for robot in robots]
    captured_at = episode.captured_at()
    capture_times = np.array([captured_at.get(robot.name, np.inf) for robot in robots])
    pursues = np.array([robot.team == 0 for robot in robots])
    count, trail = _playing(episode, rate), round(TRAIL_SECONDS * rate)
    for first in range(0, count, BLOCK_FRAMES):
        numbers = np.arange(first - trail, min(first + BLOCK_FRAMES, count))
        times = np.clip(episode.start + numbers / rate, episode.start, episode.end)
        times[numbers == count - 1] = episode.end
        position, heading = np.stack([track.at(times) for track in tracks], axis=1)
        seen = position + heading * np.array([sight.at(times) for sight in sights])
        for now in range(trail, len(times)):
            captured = times[now] - capture_times
            evaders = position[~pursues & (captured <= 0), now]
            yield Frame(
                episode=number,
                number=int(numbers[now]),
                clock=times[now] - episode.start,
                score=score,
                # Just before the end, because the next episode's obstacles may share that instant.
                obstacles=match.obstacles(max(episode.start, min(times[now], episode.end - 1e-3))),
                trails=position[:, now - trail : now + 1],
                heading=heading[:, now],
                captured=captured,
                sight_lines=_sight_lines(position[pursues, now], seen[pursues, now], evaders),
            )


def _sight_lines(pursuers: np.ndarray, seen: np.ndarray, evaders: np.ndarray) -> np.ndarray:
    """A reading is late, noisy and nameless, so the line goes to the evader nearest to where it points."""
    looking, evaders = np.isfinite(seen), evaders[np.isfinite(evaders)]
    if not len(evaders):
        return np.empty((0, 2), complex)
    nearest = abs(seen[looking, None] - evaders).argmin(1)
    return np.stack([pursuers[looking], evaders[nearest]], axis=1)
