"""The game's rules, applied again to the logged poses."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.rules import BLUE, RED
from rondo_core.rules_graph import RulesGraph
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match

MOST_STEPS = 100_000
"""In an episode. A longer one is ruled on less often than it was played."""


@dataclass(frozen=True)
class Rulings:
    times: np.ndarray
    scores: np.ndarray
    targets: list[np.ndarray]
    """For each time, `[target, 3]`."""

    def step(self, time: float) -> int:
        return max(int(np.searchsorted(self.times, time + 1e-6)) - 1, 0)


@lru_cache(maxsize=1)
def rulings(match: Match) -> dict[Episode, Rulings]:
    rules = RulesGraph(match.info.rules_graph, match.info.arena, next(iter(match.logs)))
    return {episode: _episode(match, episode, rules) for episode in match.episodes}


def _episode(match: Match, episode: Episode, rules: RulesGraph) -> Rulings:
    steps = min(round(episode.seconds * match.info.control_rate), MOST_STEPS)
    times = np.linspace(episode.start, episode.end, steps + 1)
    obstacles = np.array(match.obstacles((episode.start + episode.end) / 2), complex)
    rules.begin()
    blue, red = (match.positions(episode, [each.name for each in match.team(team)], times) for team in (BLUE, RED))
    memories = match.drawn(episode, times) if rules.draws else [None] * len(times)
    if not memories:
        raise RondoError(f"{next(iter(match.logs))} does not hold what its game drew; replay the recorder's log")
    scenes = zip(blue.T, red.T, match.positions(episode, match.info.arena.object_names, times).T, memories, strict=True)
    each = [rules.rule(own, others, obstacles, objects, memory) for own, others, objects, memory in scenes]
    return Rulings(times, np.nan_to_num([ruling.score for ruling in each]), [ruling.targets for ruling in each])
