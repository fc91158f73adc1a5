"""The rules of a lab's own game, as the ONNX graph that its policies and logs carry.

So a referee and a replay apply the very rules of training, with neither torch nor the lab's code.
"""

import base64
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rondo_core.arena import Arena
from rondo_core.errors import RondoError
from rondo_core.rules import FAR_AWAY
from rondo_core.runtime import session

INPUTS = ("blue", "red", "obstacles", "size", "memory")
OBJECTS, HELD = "objects", "held"
"""Further inputs: in an arena with objects; and of a game that draws random numbers, 1 to keep its memory as given."""
OUTPUTS = ("next_memory", "score", "result", "result_on_time", "targets")
MOST_MEMORY = 65_536


class Ruling(NamedTuple):
    score: float
    result: int
    """1 if blue has won, -1 if it has lost, and 0 while play goes on."""
    result_on_time: int
    """If time ran out now; 0 is then a draw."""
    targets: np.ndarray
    """Blue's, `[target, 3]`: x, y and worth."""


class RulesGraph:
    """It follows one episode at a time. Call `rule` once a control period."""

    def __init__(self, text: str, arena: Arena, source: object) -> None:
        self._size, self._source = np.array([arena.size], np.float32), source
        try:
            self._session = session(base64.b64decode(text))
            self._inputs = {each.name: each.shape for each in self._session.get_inputs()}
            self._blank = np.zeros((1, min(self._inputs["memory"][1], MOST_MEMORY)), np.float32)
        except Exception:
            raise RondoError(f"{source} holds no readable rules for its game; make it again") from None
        self.begin()

    def begin(self) -> None:
        self._memory = self._blank

    @property
    def draws(self) -> bool:
        """Whether its memory depends on chance, so that whoever rules must tell it to the others."""
        return HELD in self._inputs

    @property
    def memory(self) -> np.ndarray:
        return self._memory[0]

    def rule(
        self,
        blue: np.ndarray,
        red: np.ndarray,
        obstacles: np.ndarray,
        objects: np.ndarray,
        memory: Sequence[float] | None = None,
    ) -> Ruling:
        """From places x + iy, which are NaN where unknown. A `memory` that was drawn elsewhere replaces its own."""
        places = {"blue": blue, "red": red, "obstacles": obstacles, OBJECTS: objects}
        known = {name: np.where(np.isfinite(each), each, FAR_AWAY * (1 + 1j)) for name, each in places.items()}
        feed = {name: np.stack([each.real, each.imag], -1, dtype=np.float32)[None] for name, each in known.items()}
        feed["size"], feed[HELD] = self._size, np.array([[memory is not None]], np.float32)
        feed["memory"] = self._memory if memory is None else np.array([memory], np.float32)
        try:
            feed = {name: feed[name] for name in self._inputs}
            self._memory, score, result, on_time, [targets] = self._session.run(OUTPUTS, feed)
            return Ruling(score.item(), int(result.item()), int(on_time.item()), targets.reshape(-1, 3))
        except Exception as error:
            raise RondoError(
                f"the rules in {self._source} do not apply to {len(blue)} blue robots, {len(red)} red and "
                f"{len(obstacles)} obstacles: {' '.join(str(error).split())}"
            ) from None
