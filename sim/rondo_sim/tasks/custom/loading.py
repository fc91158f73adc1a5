"""Finding a game's class. Policies, logs and checkpoints name their game's code, and none of them gets it run."""

import re
from functools import reduce
from importlib.metadata import entry_points
from inspect import isabstract, isclass
from pathlib import Path
from typing import Any

from rondo_core.code_names import anchored_code, names_code
from rondo_core.errors import RondoError
from rondo_core.games.custom import CustomRules
from rondo_core.games.registry import DEFAULT_RULES, GAMES
from rondo_core.importing import import_named
from rondo_core.rules import GameRules
from rondo_core.settings import merged, suggest, validate
from rondo_sim.tasks.custom.game import Game, NoGame
from rondo_sim.tasks.skill import Skill
from rondo_sim.tasks.task import OwnRules, Task

ENTRY_POINTS = "rondo.games"
LEARNING = {"training": {"normalise_rewards": True, "discount": 0.98, "final_exploration": 0.15}}
"""What suits most games of a lab's own better than pursuit's settings do."""
PAY = {"result": 1.0, "credit": 1.0}
"""For a game that has no `reward`, beside the gain in its score."""
WITH_TARGETS, WITHOUT = {"approach": 0.3}, {"probe": 3.0}
"""What leads its robots to the score. A policy is shown no probed place, and needs more pay to learn where they are."""

_imported: dict[str, type[Game] | type[Task]] = {}
"""By the game's name."""


def installed_games() -> dict[str, str]:
    """The code of each, by its name."""
    return {each.name: each.value for each in entry_points(group=ENTRY_POINTS) if each.name not in GAMES}


def adopt(section: Any, folder: Path) -> Any:
    """Import the game that a user's section `game` names, if it is their own, and return it with `name` and `code`."""
    if not isinstance(section, dict) or (name := str(section.get("name", DEFAULT_RULES.name))) in GAMES:
        return section
    if names_code(name):
        code, name = name, re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", name.rpartition(":")[2]).lower()
    elif name.lower().endswith(".py"):
        raise RondoError(f"game.name: name its class too, as in {name}:MyGame")
    elif not (code := str(section.get("code") or installed_games().get(name, ""))):
        hint = suggest(name, [*GAMES, *installed_games()])
        raise RondoError(f"game.name: there is no game '{name}'; {hint} A game of your own is named as file.py:Class")
    if name in GAMES:
        raise RondoError(f"game.name: Rondo has a game '{name}' already; give the class another name")
    if not names_code(code):
        raise RondoError(f"game.code: should be file.py:Class or package.module:Class, not '{code}'")
    _import(name, code := anchored_code(code, folder))
    return section | {"name": name, "code": code}


def with_settings(section: Any) -> Any:
    """A section `game` with the settings of a game that has been imported checked, and all written out."""
    if not (kind := _class_of(section)):
        return section
    names = {"name": section["name"], "code": section["code"], "is_skill": issubclass(kind, Skill)}
    settings = _rules(kind).model_validate({key: value for key, value in section.items() if key not in names})
    return names | settings.model_dump(mode="json")


def defaults_of(section: Any) -> dict[str, Any]:
    """The recipe values of a game that has been imported. It has its base classes' too. Code stands by its name."""

    def plain(values: Any) -> Any:
        if isinstance(values, dict):
            return {key: plain(value) for key, value in values.items()}
        if isinstance(values, list | tuple):
            return [plain(value) for value in values]
        return f"{section['code'].rpartition(':')[0]}:{values.__name__}" if callable(values) else values

    lineage = reversed(getattr(_class_of(section), "__mro__", ()))
    return reduce(merged, (plain(vars(each).get("defaults", {})) for each in lineage), {})


def usual_settings(section: Any) -> dict[str, Any]:
    """Rondo's recipe values for a game that has been imported. Its own `defaults` come first."""
    if not (kind := _class_of(section)):
        return {}
    if not (issubclass(kind, Game) and kind.reward is Game.reward):
        return LEARNING
    return LEARNING | {"rewards": PAY | (WITHOUT if kind.targets is Game.targets else WITH_TARGETS)}


def is_at_hand(rules: GameRules) -> bool:
    """Whether `game_of` would find it."""
    return rules.name in _imported or rules.name in installed_games()


def own_task(rules: GameRules) -> type[Task] | None:
    """A lab's, if it has been imported and is no `Game`."""
    kind = _imported.get(rules.name)
    return kind if kind and issubclass(kind, Task) else None


def game_of(rules: GameRules) -> Game:
    """It must have been adopted, or be installed."""
    assert isinstance(rules, CustomRules)
    if rules.name not in _imported and (code := installed_games().get(rules.name)):
        _import(rules.name, code)
    if rules.name not in _imported:
        raise RondoError(
            f"the game '{rules.name}' needs its code, {rules.code}, which only runs if you name it: in this command's "
            "recipe, with `rondo export --game`, with code:= for the simulator node, or by installing it"
        )
    if not issubclass(kind := _imported[rules.name], Game):
        return NoGame()
    return validate(kind, rules.model_dump(exclude={"name", "code"}), f"the game {rules.name}")


def _import(name: str, code: str) -> None:
    kind = import_named(code, "game")
    if not (isclass(kind) and issubclass(kind, Game | Task)):
        raise RondoError(f"game.name: {code} should be a class that derives from rondo_launch.Game or Task")
    if isabstract(kind):
        method = "score(self, scene)" if issubclass(kind, Game) else "step(self, state)"
        raise RondoError(f"game.name: {code} needs a method {method}")
    if not (isclass(rules := _rules(kind)) and issubclass(rules, OwnRules)):
        raise RondoError(f"game.name: the class Rules of {code} should derive from Task.Rules")
    if taken := rules.model_fields.keys() & {"name", "code", "is_skill"}:
        raise RondoError(f"game.name: {code} has a setting '{min(taken)}', which is Rondo's; rename it")
    if issubclass(kind, Task) and hasattr(kind, "seconds"):
        raise RondoError(f"game.name: {code} is a task, whose settings belong in its class Rules; move seconds there")
    _imported[name] = kind


def _class_of(section: Any) -> type[Game] | type[Task] | None:
    return _imported.get(str(section.get("name"))) if isinstance(section, dict) and "code" in section else None


def _rules(kind: type[Game] | type[Task]) -> type[OwnRules]:
    return kind if issubclass(kind, Game) else kind.Rules
