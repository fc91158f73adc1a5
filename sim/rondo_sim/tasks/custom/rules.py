"""Every call of a lab's game goes through here, so that a slip in it is named by its line."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import torch
from torch import Tensor

from rondo_core.errors import RondoError
from rondo_core.games.custom import CustomRules
from rondo_core.importing import source_of, traced
from rondo_core.rules import BLUE, MOST_TOLD, RED, TEAM_NAMES
from rondo_core.rules_graph import MOST_MEMORY
from rondo_sim.common.custom_code import Shape, require_tensor
from rondo_sim.config.world import WorldConfig
from rondo_sim.tasks.custom.game import Game
from rondo_sim.tasks.custom.loading import game_of
from rondo_sim.world.state import Scene, TrueScene

AnyScene = TypeVar("AnyScene", bound=Scene)


class CheckedGame:
    def __init__(self, config: WorldConfig, watchful: bool = False) -> None:
        """A `watchful` one also refuses values that are not finite, where asking means no wait for a GPU."""
        rules = config.game
        assert isinstance(rules, CustomRules)
        self._game, self._config, self._name = game_of(rules), config, rules.name
        self._code, self.secret = rules.code, getattr(type(self._game), "secret", False)
        self.by_shirt, self.teams = getattr(type(self._game), "by_shirt", False), config.teams
        if self.by_shirt and config.camera:
            raise RondoError(f"{self._code} tells teammates apart, which a camera cannot; leave camera out")
        with traced(rules.name, source_of(self._game.score)[0]):
            self.memory_size = self._game.memory_size
        if not isinstance(self.memory_size, int) or not 0 <= self.memory_size <= MOST_MEMORY:
            raise RondoError(f"{rules.code}: memory_size should be from 0 to {MOST_MEMORY:,}, not {self.memory_size!r}")
        self._watchful = False  # The scene that it is tried on is no real one.
        self.refereed = self._find_draws() or (self.by_shirt and self.memory_size > 0)
        """Whether only the simulator or the referee can work out its memory, which depends on chance or on shirts."""
        if self.refereed and self.memory_size > MOST_TOLD:
            why = "tells teammates apart" if self.by_shirt else "draws random numbers"
            raise RondoError(f"{self._code} {why}, so its memory_size should be at most {MOST_TOLD:,}")
        self._fixed_targets = [self._count_targets(team) for team in (BLUE, RED)]
        self._watchful = watchful

    def _find_draws(self) -> bool:
        scene = self.example()
        scene = replace(scene, memory=0 * scene.memory)
        calls: dict[str, Callable[[], Tensor]] = {
            "score": lambda: self.score(scene),
            "result": lambda: torch.cat([self.result(scene, out_of_time) for out_of_time in (False, True)]),
            "targets": lambda: self.targets(scene, BLUE),
            "remember": lambda: self.advance(scene).memory,
        }
        for name, call in calls.items():
            (first, draws), (again, _) = _tried(call), _tried(call)
            if not first.nan_to_num().equal(again.nan_to_num()):
                raise RondoError(f"{self._where(name)} differs from call to call; draw with torch, and keep no state")
            if draws and name != "remember":
                raise RondoError(
                    f"{self._where(name)} draws random numbers, so robots and the referee would each get their own; "
                    "draw them in `remember`, and keep them in the memory"
                )
        return draws

    @property
    def tells(self) -> bool:
        """Whether robots read its memory, in place of working it out from what they sense."""
        return self.refereed and not self.secret

    @property
    def has_targets(self) -> bool:
        return type(self._game).targets is not Game.targets

    @property
    def boxes(self) -> list[bool]:
        """Which objects face some way. A ball's heading only tells how it has rolled."""
        return [each.shape == "box" for each in self._config.arena.objects]

    def fixed_targets(self, team: int) -> int:
        """How many targets it has, or 0 if that depends on the numbers of robots and obstacles."""
        return self._fixed_targets[team]

    def example(self) -> Scene:
        """Of one world. The exporter takes an axis of 0 or 1 for fixed, and a roster may have more.

        A game `by_shirt` is for teams of one size.
        """
        config = self._config
        teams = config.teams if self.by_shirt else (max(count, 2) for count in config.teams)
        blue, red, obstacles = (torch.zeros(1, count, 2) for count in (*teams, max(config.arena.obstacles, 2)))
        objects = {name: torch.zeros(1, 2) for name in config.arena.object_names}
        return Scene(blue, red, obstacles, torch.ones(1, 2), torch.ones(1, self.memory_size), objects)

    def starts(self, scene: Scene) -> Scene:
        with traced(self._name, source_of(self._game.starts)[0]):
            chosen = self._game.starts(scene)
        if not isinstance(chosen, Scene):
            raise RondoError(f"{self._where('starts')} returned a {type(chosen).__name__}; it should return a Scene")
        given, found = ({"blue": s.blue, "red": s.red, "obstacles": s.obstacles} | s.objects for s in (scene, chosen))
        for name, places in given.items():
            require_tensor(found.get(name), [places.shape], f"{self._where('starts')} returned for {name}", True)
        if chosen.memory is not scene.memory:
            raise RondoError(f"{self._where('starts')} sets the memory, which only `remember` may")
        return chosen

    def advance(self, scene: AnyScene) -> AnyScene:
        return replace(scene, memory=self._call("remember", [(self.memory_size,)], scene))

    def score(self, scene: Scene) -> Tensor:
        return self._call("score", [()], scene)

    def result(self, scene: Scene, out_of_time: bool) -> Tensor:
        return self._call("result", [()], scene, out_of_time).sign()

    def targets(self, scene: Scene, team: int) -> Tensor:
        """`[world, robot or 1, target, 3 or more]`"""
        if self.by_shirt and not self.teams[team]:
            return scene.size.new_zeros(scene.size.shape[0], 1, 0, 3)
        own: list[Shape] = [(self.teams[team], None, None)] if self.by_shirt else []
        targets = self._call("targets", [(None, None), *own], scene, TEAM_NAMES[team])
        if targets.shape[-1] < 3:
            raise RondoError(
                f"{self._where('targets')} returned {targets.shape[-1]} columns; they begin x, y and worth"
            )
        return targets if targets.ndim == 4 else targets[:, None]

    def rewards(self, before: TrueScene, after: TrueScene) -> dict[str, Tensor]:
        """Each `[world, robot]`."""
        (worlds, blues, _), reds = after.blue.shape, after.red.shape[1]
        with traced(self._name, self._source("reward")[0]):
            returned = self._game.reward(before, after)
        terms = {}
        for name, values in (returned if isinstance(returned, dict) else {"game": returned}).items():
            where = f"{self._where('reward')} returned"
            paid = require_tensor(values, [(worlds,), (worlds, blues + reds)], where, self._watchful)
            terms[str(name)] = paid if paid.ndim == 2 else torch.stack([paid] * blues + [-paid] * reds, 1)
        return terms

    def _count_targets(self, team: int) -> int:
        scene = self.example()
        varying = ("obstacles",) if self.by_shirt else ("blue", "red", "obstacles")
        more = {name: getattr(scene, name).repeat(1, 2, 1) for name in varying}
        few, many = (self.targets(each, team).shape[2] for each in (scene, replace(scene, **more)))
        return few if few == many else 0

    def _call(self, name: str, shapes: list[Shape], scene: Scene, *more: Any) -> Tensor:
        """Each of `shapes` is what may follow the axis of worlds."""
        with traced(self._name, self._source(name)[0]):
            values = getattr(self._game, name)(scene, *more)
        allowed = [(scene.size.shape[0], *shape) for shape in shapes]
        return require_tensor(values, allowed, f"{self._where(name)} returned", self._watchful)

    def _source(self, name: str) -> tuple[str | None, int]:
        """What is left to Rondo's own methods comes down to the score."""
        method = getattr(self._game, name)
        return source_of(self._game.score if method.__func__ is getattr(Game, name) else method)

    def _where(self, name: str) -> str:
        file, line = self._source(name)
        return f"{file}, line {line}: {name}"


def _tried(call: Callable[[], Tensor]) -> tuple[Tensor, bool]:
    """What it returns, and whether it drew from torch's stream, which is left as it was."""
    with torch.random.fork_rng(devices=[]):
        before = torch.get_rng_state()
        return call(), not torch.equal(before, torch.get_rng_state())
