"""Fixed levels from the easiest game to the real one, climbed by winning."""

from collections import deque
from typing import Any

import numpy as np

EPISODES = 200
"""A level is judged by this many, or by one for each world: with fewer, quick wins would be all that had come in."""


class Levels:
    def __init__(self, count: int, promotion: float, worlds: int) -> None:
        self._top, self._promotion, self.level = count - 1, promotion, 0
        self._wins: deque[bool] = deque(maxlen=max(EPISODES, worlds))

    def draw(self, count: int) -> np.ndarray:
        return np.full((count, 2), self.level / self._top)

    def record(self, difficulty: np.ndarray, won: bool, reward: float) -> None:
        if round(difficulty[0] * self._top) != self.level:  # Begun before the last promotion.
            return
        self._wins.append(won)
        judged = len(self._wins) == self._wins.maxlen
        if judged and np.mean(self._wins) >= self._promotion and self.level < self._top:
            self.level += 1
            self._wins.clear()

    def state(self) -> dict[str, Any]:
        return {"level": self.level, "wins": list(self._wins)}

    def restore(self, state: dict[str, Any]) -> None:
        self.level = state["level"]
        self._wins.extend(state.get("wins", ()))
