"""The pool: one side's possible opponents, drawn by how well they still do against it."""

import logging
from pathlib import Path
from typing import Any

import numpy as np

from rondo_core.code_names import names_code
from rondo_core.errors import RondoError
from rondo_policies.policy.trained import Trained
from rondo_sim.env.environment import Environment
from rondo_sim.players.lineup import BUILT_IN, Coded, coded, require_fit

MEMORY = 100
"""Roughly how many episodes a member's score looks back over."""
LEAST_SCORE = 0.05
"""Even a member that is always beaten is drawn now and then, in case the learner has forgotten how."""

log = logging.getLogger(__name__)


class Pool:
    """It holds names and scores. A snapshot stays on disk until it plays, so memory does not grow with the pool."""

    def __init__(self, env: Environment, team: int, folder: Path, hardness: float, rng: np.random.Generator) -> None:
        """Members play `team`. A relative name is a snapshot's in `folder`, so a run can be moved."""
        self._env, self._team, self._folder, self._hardness, self._rng = env, team, folder, hardness, rng
        self.scores: dict[str, float] = {}
        """Each member's recent score against the learner: 1 for a win, and a half for a draw."""
        self._skipped: set[str] = set()
        self._held: dict[str, Trained | Coded] = {player: player for player in BUILT_IN}
        """Those that the recipe names stay as they were loaded, whatever becomes of their files."""

    def add(self, name: str) -> None:
        if names_code(name):  # Here alone, so that a name in a checkpoint's pool never imports anything.
            self._held[name] = coded(name)
        self.scores.setdefault(name, 0.5)

    def enter(self, name: str) -> Trained | Coded:
        """Add an opponent that the recipe names. Unlike a snapshot it must open, or the run would be another."""
        try:
            self.add(name)
            return self._held.setdefault(name, self._load(name))
        except RondoError as error:
            raise RondoError(f"training.league.opponents: {error}") from None

    def record(self, name: str, result: int) -> None:
        """`result` is the learner's: 1, 0 or -1."""
        self.scores[name] += ((1 - result) / 2 - self.scores[name]) / MEMORY

    def chances(self) -> dict[str, float]:
        scores = {name: score for name, score in self.scores.items() if name not in self._skipped}
        weights = np.maximum(list(scores.values()), LEAST_SCORE) ** self._hardness
        return dict(zip(scores, weights / weights.sum(), strict=True))

    def draw(self) -> tuple[str, Trained | Coded] | None:
        """None if no member can be opened."""
        while chances := self.chances():
            name = list(chances)[self._rng.choice(len(chances), p=list(chances.values()))]
            if member := self.open(name):
                return name, member
        return None

    def open(self, name: str) -> Trained | Coded | None:
        """None if its file is missing, damaged or from another game. It is then skipped until the next resume."""
        if name in self._skipped:
            return None
        try:
            return self._load(name)
        except RondoError as error:
            log.warning("Skipping an opponent: %s", error)
            self._skipped.add(name)
            return None

    def state(self) -> dict[str, Any]:
        return dict(self.scores)

    def restore(self, state: dict[str, Any]) -> None:
        self.scores.update(state)
        for name in state:  # To name what is lost now, and not some time later.
            self.open(name)

    def _load(self, name: str) -> Trained | Coded:
        if name in self._held:
            return self._held[name]
        member = Trained.load(self._folder / name if name.endswith(".pt") else name, self._team)
        require_fit(member.path, member.spec, self._env, self._team)
        return member
