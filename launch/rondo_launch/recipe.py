"""A recipe: a game, robots, sensors, randomisation and training."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from rondo_core.errors import RondoError
from rondo_core.settings import check_version, merged, parse_yaml, read_yaml, suggest, validate
from rondo_policies.settings import Training
from rondo_sim.scenario import Scenario

RECIPES = Path(__file__).parent / "recipes"


class Recipe(Scenario):
    format_version: Literal[1] = 1
    description: str = ""
    training: Training = Training()

    def overridden(self, assignments: Iterable[str]) -> "Recipe":
        """Apply `KEY=VALUE` assignments, where KEY is dotted and VALUE is YAML."""
        values = self.model_dump(mode="json")
        for assignment in assignments:
            key, equals, text = assignment.partition("=")
            if not equals or not key:
                raise RondoError(f"--set {assignment}: write it as KEY=VALUE, such as training.worlds=128")
            value = parse_yaml(text, f"--set {key}")
            for part in reversed(key.strip().split(".")):
                value = {part: value}
            values = merged(values, value)
        return _anchored(validate(Recipe, values, "--set"), Path.cwd())


def shipped_recipes() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.yaml"))


def load_recipe(name: str, assignments: Iterable[str] = ()) -> Recipe:
    """`name` is a shipped recipe's, or a YAML file's."""
    path = RECIPES / f"{name}.yaml" if name in shipped_recipes() else Path(name)
    if not path.exists():
        raise RondoError(f"'{name}' is neither a file nor a shipped recipe; {suggest(name, shipped_recipes())}")
    values = read_yaml(path)
    check_version(values, 1, path)
    return _anchored(validate(Recipe, values, path), path.parent).overridden(assignments)


def _anchored(recipe: Recipe, folder: Path) -> Recipe:
    """Make paths absolute, so that they hold wherever the recipe is stored or resumed."""
    if recipe.robot.mjcf is None:
        return recipe
    mjcf = str((folder / Path(recipe.robot.mjcf).expanduser()).resolve())
    return recipe.model_copy(update={"robot": recipe.robot.model_copy(update={"mjcf": mjcf})})
