"""Every call of a lab's game goes through here, so that a slip in it is named by its line."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from rondo_core.errors import RondoError
from rondo_core.rules import TEAM_NAMES, OwnRules
from rondo_core.rules_graph import MOST_MEMORY
from rondo_sim.games.own.game import Game, Scene
from rondo_sim.games.own.loading import game_of
from rondo_sim.own_code import source_of, traced


class Umpire:
    def __init__(self, rules: OwnRules, watchful: bool = False) -> None:
        """A `watchful` one also refuses values that are not finite, where asking means no wait for a GPU."""
        self._game, self._name, self._watchful = game_of(rules), rules.name, watchful
        with traced(rules.name, source_of(self._game.score)[0]):
            self.memory_size = self._game.memory_size
        if not isinstance(self.memory_size, int) or not 0 <= self.memory_size <= MOST_MEMORY:
            raise RondoError(f"{rules.code}: memory_size should be from 0 to {MOST_MEMORY:,}, not {self.memory_size!r}")

    def advance(self, scene: Scene) -> Scene:
        return replace(scene, memory=self._call("remember", [(self.memory_size,)], scene))

    def score(self, scene: Scene) -> Tensor:
        return self._call("score", [()], scene)

    def result(self, scene: Scene, out_of_time: bool) -> Tensor:
        return self._call("result", [()], scene, out_of_time).sign()

    def targets(self, scene: Scene, team: int) -> Tensor:
        return self._call("targets", [(None, 3)], scene, TEAM_NAMES[team])

    def reward(self, before: Scene, after: Scene) -> Tensor:
        """`[world, robot]`"""
        blues, reds = after.blue.shape[1], after.red.shape[1]
        reward = self._call("reward", [(), (blues + reds,)], before, after)
        return reward if reward.ndim == 2 else torch.stack([reward] * blues + [-reward] * reds, 1)

    def _call(self, name: str, shapes: list[tuple[int | None, ...]], scene: Scene, *more: Any) -> Tensor:
        """`shapes` are those allowed after the axis of worlds; None is any length."""
        method = getattr(self._game, name)
        # What is left to Rondo's own methods comes down to the score.
        file, line = source_of(self._game.score if method.__func__ is getattr(Game, name) else method)
        with traced(self._name, file):
            values = method(scene, *more)
        where, allowed = f"{file}, line {line}: {name} returned", [(scene.size.shape[0], *each) for each in shapes]
        if not isinstance(values, Tensor):
            raise RondoError(f"{where} a {type(values).__name__}; it should return a tensor")
        if not torch.compiler.is_exporting() and not any(_fits(values, shape) for shape in allowed):
            expected = " or ".join(map(str, allowed)).replace("None", "any")
            raise RondoError(f"{where} the shape {tuple(values.shape)}; it should be {expected}, with worlds first")
        if self._watchful and values.is_cpu and not values.isfinite().all():
            raise RondoError(f"{where} values that are not finite")
        return values.float()


def _fits(values: Tensor, shape: tuple[int | None, ...]) -> bool:
    return values.ndim == len(shape) and all(want in (None, got) for want, got in zip(shape, values.shape, strict=True))
