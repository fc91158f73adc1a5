"""The rules of a lab's own game, as the ONNX graph that its policies and logs carry.

So a referee and a replay apply the very rules of training, with neither torch nor the lab's code.
"""

import base64
from typing import NamedTuple

import numpy as np

from rondo_core.arena import Arena
from rondo_core.errors import RondoError
from rondo_core.rules import FAR_AWAY
from rondo_core.runtime import session

INPUTS = ("blue", "red", "obstacles", "size", "memory")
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
            [width] = (each.shape[1] for each in self._session.get_inputs() if each.name == "memory")
            self._blank = np.zeros((1, min(width, MOST_MEMORY)), np.float32)
        except Exception:
            raise RondoError(f"{source} holds no readable rules for its game; make it again") from None
        self.begin()

    def begin(self) -> None:
        self._memory = self._blank

    def rule(self, blue: np.ndarray, red: np.ndarray, obstacles: np.ndarray) -> Ruling:
        """From places x + iy, which are NaN where unknown."""
        known = (np.where(np.isfinite(each), each, FAR_AWAY * (1 + 1j)) for each in (blue, red, obstacles))
        places = [np.stack([each.real, each.imag], -1, dtype=np.float32)[None] for each in known]
        try:
            feed = dict(zip(INPUTS, [*places, self._size, self._memory], strict=True))
            self._memory, score, result, on_time, [targets] = self._session.run(OUTPUTS, feed)
            return Ruling(score.item(), int(result.item()), int(on_time.item()), targets.reshape(-1, 3))
        except Exception as error:
            raise RondoError(
                f"the rules in {self._source} do not apply to {len(blue)} blue robots, {len(red)} red and "
                f"{len(obstacles)} obstacles: {' '.join(str(error).split())}"
            ) from None
