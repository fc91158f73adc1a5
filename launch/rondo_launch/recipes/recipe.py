"""A recipe: a game, robots, sensors, randomisation and training."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import model_validator

from rondo_assets import shipped_policies
from rondo_core.code_names import anchored_code, code_file, names_code
from rondo_core.errors import RondoError
from rondo_core.maps import with_map
from rondo_core.rules import TEAM_NAMES
from rondo_core.settings import check_version, leaves, merged, suggest, validate
from rondo_core.yaml_file import YamlFile, parse_yaml
from rondo_policies.config.migration import RECIPE_VERSION, from_version_1, implied_by_version_1
from rondo_policies.config.priors import MOTIONS
from rondo_policies.config.settings import Training
from rondo_sim.config.camera import room_names
from rondo_sim.config.dynamics import Dynamics, read_dynamics
from rondo_sim.env.extensions import CODE_KEYS, adopt_named_code
from rondo_sim.env.scenario import Scenario
from rondo_sim.players.custom import CustomController
from rondo_sim.players.lineup import BUILT_IN
from rondo_sim.robots.loading import names_a_spec
from rondo_sim.tasks.custom.loading import adopt, defaults_of, usual_settings

RECIPES = Path(__file__).parent
OPPONENT = "-opponent"
"""A shipped policy whose name ends so is the other side of the run of that recipe."""
PATH_KEYS = ("robot.mjcf", "camera.lens", "camera.rooms", "training.logged_starts.logs", "training.experience.runs")
STAGE_KEYS = ("training.warm_start", "training.kickstart.teachers")
"""These may name a shipped recipe that has no shipped policy, which is then trained first."""
POLICY_KEYS = (*STAGE_KEYS, "training.league.opponents")
"""These take paths too, or the names of shipped policies, built-in players and controllers."""
ROBOT_KEYS = ("robot.name", "bodies.blue", "bodies.red")
DYNAMICS_KEYS = ("dynamics", "opponent_dynamics")
"""These name a file, whose content the recipe then holds."""
FILE_KEYS = (*PATH_KEYS, *POLICY_KEYS, *ROBOT_KEYS, *DYNAMICS_KEYS, "game.code")


class Recipe(Scenario):
    format_version: Literal[1, 2] = RECIPE_VERSION
    description: str = ""
    training: Training = Training()

    @model_validator(mode="wrap")
    @classmethod
    def _migrated(cls, values: Any, handler: Callable[[Any], "Recipe"]) -> "Recipe":
        recipe = handler(values)
        if recipe.format_version == RECIPE_VERSION:
            return recipe
        return recipe.model_copy(
            update={"format_version": RECIPE_VERSION, "training": from_version_1(recipe, recipe.training)}
        )

    @model_validator(mode="after")
    def _is_playable(self) -> "Recipe":
        self.task.check_playable(self)
        return self

    @property
    def controllers(self) -> set[str]:
        """The code that training would import."""
        return set(filter(names_code, self.training.league.opponents + self.training.kickstart.teachers))

    @property
    def identity(self) -> str:
        """Its settings as text. One that version 1 could have held gives the text that it gave there."""
        same = self.training.model_copy(update={"algorithm": "ppo", "observations": (), "normalise_rewards": False})
        implied = Training.model_validate(implied_by_version_1(self, same))
        sight = same.sight.model_copy(update={"either_side": implied.sight.either_side})
        if self.training != same.model_copy(
            update={"priors": implied.priors, "adapter": implied.adapter, "sight": sight}
        ):
            return self.model_dump_json(exclude={"description"})
        later = dict.fromkeys(("algorithm", "observations", "priors", "adapter", "normalise_rewards"), True)
        added = {"description": True, "training": {**later, "sight": {"either_side"}}}
        return self.model_copy(update={"format_version": 1}).model_dump_json(exclude=added)  # type: ignore[arg-type]

    @property
    def files(self) -> list[str]:
        """The paths that it names, among the names of what is shipped or built in."""
        return named_files(self.model_dump(mode="json"))

    def overridden(self, assignments: Iterable[str]) -> "Recipe":
        """Apply `KEY=VALUE` assignments, where KEY is dotted and VALUE is YAML."""
        return validate(Recipe, _mapped(_assigned(self.model_dump(mode="json"), assignments)), "--set")


def named_files(values: dict[str, Any], keys: Sequence[str] = PATH_KEYS + POLICY_KEYS + ROBOT_KEYS) -> list[str]:
    """`Recipe.files`, of a recipe's plain values; or only those under `keys`."""
    named = [value for key, value in leaves(values).items() if key in keys]
    return [each for value in named for each in (value if isinstance(value, list) else [value]) if each]


def recipe_file(name: str) -> YamlFile:
    """A game's class stands for a recipe that names it and nothing else. A file is laid over its `base`."""
    path = recipe_path(name)
    if names_code(name) and not Path(name).exists():
        return YamlFile.of({"game": {"name": anchored_code(name, Path.cwd())}}, path)
    if not path.exists():
        raise RondoError(f"'{name}' is neither a file nor a shipped recipe; {suggest(name, shipped_recipes())}")
    file = YamlFile.read(path)
    if (base := file.values.get("base")) is None:
        return file
    if base not in shipped_recipes():
        raise file.error(("base",), f"there is no shipped recipe '{base}'; {suggest(str(base), shipped_recipes())}")
    own = {key: value for key, value in file.values.items() if key != "base"}
    return replace(file, values=merged(_giving_way(recipe_file(base).values, leaves(own)), own))


def recipe_path(name: str) -> Path:
    if names_code(name) and not Path(name).exists():
        return code_file(name) or Path(name)
    return RECIPES / f"{name}.yaml" if name in shipped_recipes() else Path(name)


def shipped_recipes() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.yaml"))


def recipe_of_shipped(policy: str) -> Recipe:
    """The recipe that a shipped policy is the output of, with its side as `team`."""
    recipe = load_recipe(policy.removesuffix(OPPONENT))
    return recipe.model_copy(update={"team": TEAM_NAMES[1 - recipe.side]}) if policy.endswith(OPPONENT) else recipe


def load_recipe(name: str, assignments: Iterable[str] = (), device: str = "cpu", importing: bool = True) -> Recipe:
    """`name` is a shipped recipe's, a YAML file's, or a game's code. Defaults that follow from other keys see the
    assignments.

    The file's section `gpu` holds keys of `training`, which apply on any `device` but the CPU. Unless
    `importing`, none of the code that the file names is run.
    """
    path, file = recipe_path(name), recipe_file(name)
    values = dict(file.values)
    check_version(values, RECIPE_VERSION, path)
    scaled = _anchored({"training": values.pop("gpu", None)}, path.parent)
    values = _anchored(values, path.parent)
    try:
        values = _with_game(values, path.parent) if importing else values
    except RondoError as error:
        raise file.error((), str(error) if str(error).startswith("game.") else f"game.name: {error}") from None
    values = _with_defaults(values)
    mapped = _mapped(values)
    validate(Recipe, mapped, file)
    validate(Recipe, merged(mapped, scaled), file.naming(training="gpu"))
    changed = _assigned(values if device == "cpu" else merged(values, scaled), assignments)
    if (adopted := _with_game(changed, Path.cwd(), adopted=values.get("game"))) is not changed:
        adopted = _with_defaults(adopted)
    recipe = validate(Recipe, _mapped(_as_its_stages_move(adopted)), "--set")
    if importing:
        adopt_named_code(recipe.model_dump(mode="json"))
    return recipe


def as_assignments(changes: Mapping[str, Any] | Sequence[str]) -> tuple[list[str], list[CustomController]]:
    """`KEY=VALUE` strings, in which each callable stands by its name; and those callables."""
    if not isinstance(changes, Mapping):
        return [changes] if isinstance(changes, str) else list(changes), []
    controllers: list[CustomController] = []

    def plain(value: Any) -> Any:
        if callable(value):
            name = CustomController.of(value)
            controllers.append(CustomController(f"{name}_{len(controllers)}" if name in controllers else name, value))
            return controllers[-1]
        if isinstance(value, os.PathLike | np.ndarray | np.generic):
            return os.fspath(value) if isinstance(value, os.PathLike) else value.tolist()
        raise RondoError(f"settings: {value!r} is not a number, text, path, list, dict or controller")

    lines = [f"{key}={json.dumps(value, ensure_ascii=False, default=plain)}" for key, value in changes.items()]
    return lines, controllers


def _with_game(values: dict[str, Any], folder: Path, adopted: Any = None) -> dict[str, Any]:
    """It imports a game of the user's own, unless that is the one already `adopted`."""
    game = values.get("game")
    if not isinstance(game, dict) or (adopted and all(game.get(key) == adopted.get(key) for key in ("name", "code"))):
        return values
    return values | {"game": adopt(game, folder)}


def _with_defaults(values: dict[str, Any]) -> dict[str, Any]:
    """Those of a game of the user's own. In version 1 it trained with pursuit's settings."""
    usual = {} if values.get("format_version") == 1 else usual_settings(values.get("game"))
    return merged(merged(usual, defaults_of(values.get("game"))), values)


def _mapped(values: dict[str, Any]) -> dict[str, Any]:
    """With any `arena.map` read in. It gives the arena's size, in place of `density`."""
    arena = with_map(values.get("arena"), Path())
    return values if arena is values.get("arena") else values | {"arena": arena, "density": None}


def _as_its_stages_move(values: dict[str, Any]) -> dict[str, Any]:
    """Version 1 implies reference motions. One that builds on shipped policies alone goes without, as those do."""
    stages = [name for name in named_files(values, STAGE_KEYS) if name != "scripted"]
    if values.get("format_version") != 1 or not stages or any(str(each) not in shipped_policies() for each in stages):
        return values
    return merged({"training": {"priors": dict.fromkeys(MOTIONS, False)}}, values)


def _assigned(values: dict[str, Any], assignments: Iterable[str]) -> dict[str, Any]:
    """What is assigned holds for the whole run, so the phases lose it, unless they are assigned too."""
    given: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals or not key:
            raise RondoError(f"--set {assignment}: write it as KEY=VALUE, such as training.worlds=128")
        keys, value = key.strip().split("."), _anchored(parse_yaml(text, f"--set {key}"), Path.cwd(), key.strip())
        values, given = _put(values, keys, value), given | leaves(value, ".".join(keys))
    values = _giving_way(values, given)
    if "training.phases" in given or not isinstance(training := values.get("training"), dict):
        return values
    lost = {key.removeprefix("training.") for key in given if key.startswith(("training.", "rewards"))}
    lost |= {"rewards"} if "game.name" in given else set()
    phases = [_without(phase, lost) for phase in training.get("phases") or ()]
    return _put(values, ["training", "phases"], phases) if phases else values


def _giving_way(values: dict[str, Any], given: Collection[str]) -> dict[str, Any]:
    """Without what would undo the keys that are `given` over them: other rules in training, or an earlier map."""
    lost = {f"training.{key}" for key in given if key.startswith("game.")}
    lost |= {"arena.size", "arena.walls"} if "arena.map" in given else set()
    values = _without(values, lost.difference(given))
    phases = values["training"].get("phases") if isinstance(values.get("training"), dict) else None
    if "training.phases" in given or not isinstance(phases, list):
        return values
    kept = [_without(each, lost, "training.") if isinstance(each, dict) else each for each in phases]
    return _put(values, ["training", "phases"], kept)


def _without(values: dict[str, Any], lost: set[str], section: str = "") -> dict[str, Any]:
    return {
        name: _without(value, lost, f"{section}{name}.") if isinstance(value, dict) else value
        for name, value in values.items()
        if section + name not in lost
    }


def _put(old: Any, keys: list[str], value: Any) -> Any:
    """A section is laid over the old one, and null takes its place."""
    if not keys:
        return None if value is None else merged(old, value)
    section = old.model_dump() if isinstance(old, Dynamics) else old if isinstance(old, dict) else {}
    return section | {keys[0]: _put(section.get(keys[0]), keys[1:], value)}


def _anchored(values: Any, folder: Path, key: str = "") -> Any:
    """Make paths absolute, so that they hold wherever the recipe is stored or resumed. Dynamics files are read in."""
    if isinstance(values, str) and key in DYNAMICS_KEYS:
        return read_dynamics(folder / Path(values).expanduser())
    if isinstance(values, dict):
        return {name: _anchored(value, folder, f"{key}.{name}".lstrip(".")) for name, value in values.items()}
    if isinstance(values, list):
        return [_anchored(value, folder, key) for value in values]
    if isinstance(values, str) and CODE_KEYS.fullmatch(key) and names_code(values):
        return anchored_code(values, folder)
    if isinstance(values, str) and key in POLICY_KEYS and names_code(values) and not (folder / values).exists():
        return anchored_code(values, folder)
    if isinstance(values, str) and (key == "arena.map" or (key in ROBOT_KEYS and names_a_spec(values))):
        return str((folder / Path(values).expanduser()).resolve())
    names = (*BUILT_IN, *shipped_policies()) if key in POLICY_KEYS else room_names() if key == "camera.rooms" else ()
    if key in STAGE_KEYS and values in shipped_recipes() and not (folder / values).exists():
        return values
    if isinstance(values, str) and key in PATH_KEYS + POLICY_KEYS and values not in names:
        return str((folder / Path(values).expanduser()).resolve())
    return values
