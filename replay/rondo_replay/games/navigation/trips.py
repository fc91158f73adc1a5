"""Each robot's way to each of its goals."""

from dataclasses import dataclass
from functools import lru_cache
from typing import cast

from rondo_core.games.navigation import NavigationRules
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match

ROUNDING = 1e-3
"""Of a logged goal, in metres. Without it, the step that ends an episode could fall just short."""


@dataclass(frozen=True)
class Trip:
    robot: str
    goal: complex
    start: float
    end: float
    """When the goal was dropped or replaced, or the episode ended."""
    arrival: float | None
    called_off: bool
    """It ended before the episode did, and before the robot had arrived."""

    @property
    def seconds(self) -> float:
        """One that never arrives counts with all of its time."""
        return (self.end if self.arrival is None else self.arrival) - self.start


@lru_cache(maxsize=256)
def trips(match: Match, episode: Episode) -> list[Trip]:
    """In the order in which they began. A robot that failed has none, as in evaluation."""
    rules = cast(NavigationRules, match.info.game)
    rules = rules.model_copy(update={"goal_radius": rules.goal_radius + ROUNDING})
    found: list[Trip] = []
    ends: dict[str, float] = {}
    failed = episode.failed_at()
    for sent in reversed([each for each in episode.destinations if each.robot in match.tracks]):
        end, ends[sent.robot] = ends.get(sent.robot, episode.end), sent.time
        if sent.place is None or sent.robot in failed:
            continue
        track = match.tracks[sent.robot].between(sent.time, end)
        there = track.time[rules.arrived(track.position, sent.place)]
        arrival = max(float(there[0]), sent.time) if len(there) else None
        found.append(Trip(sent.robot, sent.place, sent.time, end, arrival, arrival is None and end < episode.end))
    return found[::-1]
