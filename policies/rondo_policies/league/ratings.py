"""Ratings on the Elo scale, with intervals: a Bradley–Terry fit to all results at once, so their order is moot."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

ELO = 400 / math.log(10)
PRIOR = 800 / ELO
"""A wide normal prior, which keeps the rating of a player that never lost finite."""
Z95 = 1.959964


@dataclass(frozen=True)
class Rating:
    elo: float
    ci95: tuple[float, float]


class Results:
    """Wins, draws and losses for each pair of players, from the first one's side."""

    def __init__(self) -> None:
        self.pairs: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0, 0])

    def add(self, player: str, opponent: str, result: int, count: int = 1) -> None:
        """`result` is 1, 0 or -1."""
        self.pairs[player, opponent][1 - result] += count

    def state(self) -> list[Any]:
        return [[*pair, *counts] for pair, counts in self.pairs.items()]

    def restore(self, state: list[Any]) -> None:
        self.pairs.update({(player, opponent): counts for player, opponent, *counts in state})

    def ratings(self) -> dict[str, Rating]:
        """Relative to the players' mean. A draw is half a win; the intervals allow for draws varying less than that."""
        names = list(dict.fromkeys(name for pair in self.pairs for name in pair))
        if not names:
            return {}
        meetings = np.zeros((len(self.pairs), len(names)))
        for row, (player, opponent) in enumerate(self.pairs):
            meetings[row, names.index(player)] += 1
            meetings[row, names.index(opponent)] -= 1
        counts, points = np.array(list(self.pairs.values())), np.array([1, 0.5, 0])
        games, prior, strength = counts.sum(1), np.eye(len(names)) / PRIOR**2, np.zeros(len(names))
        for _ in range(50):  # Newton's method; the log-posterior is concave.
            expected = 1 / (1 + np.exp(-meetings @ strength))
            curvature = meetings.T * (games * expected * (1 - expected)) @ meetings + prior
            step = np.linalg.solve(curvature, meetings.T @ (counts @ points - games * expected) - prior @ strength)
            strength += step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-9:
                break
        # The sandwich estimate. A win and a loss are added to each pair's spread, or all draws would claim certainty.
        spread = ((counts + [0.5, 0, 0.5]) * (points - expected[:, None]) ** 2).sum(1)  # noqa: RUF005 - Not lists.
        centred = (np.eye(len(names)) - 1 / len(names)) @ np.linalg.inv(curvature)
        errors = np.sqrt(np.diag(centred @ (meetings.T * spread @ meetings + prior) @ centred.T))
        return {
            name: Rating(round(elo, 1), (round(elo - Z95 * error, 1), round(elo + Z95 * error, 1)))
            for name, elo, error in zip(names, (ELO * strength).tolist(), (ELO * errors).tolist(), strict=True)
        }
