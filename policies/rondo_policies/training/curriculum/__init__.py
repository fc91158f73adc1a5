"""Curricula over two difficulties, each from 0 to 1: the opponents' speed, and the starting position.

At (1, 1) the game is the real one.
"""

from typing import Any, Protocol

import numpy as np

from rondo_policies.config.settings import CurriculumSettings
from rondo_policies.training.curriculum.levels import Levels


class Curriculum(Protocol):
    def draw(self, count: int) -> np.ndarray:
        """Difficulties, `[count, 2]`."""

    def record(self, difficulty: np.ndarray, won: bool, reward: float) -> None:
        """Take in how one episode went."""

    def state(self) -> dict[str, Any]: ...

    def restore(self, state: dict[str, Any]) -> None: ...


def curriculum(settings: CurriculumSettings, worlds: int, rng: np.random.Generator) -> Curriculum | None:
    if settings.kind == "alp-gmm":
        from rondo_policies.training.curriculum.alp_gmm import AlpGmm  # scikit-learn takes a second to import.

        return AlpGmm(rng)
    return Levels(settings.levels, settings.promotion, worlds) if settings.kind == "levels" else None
