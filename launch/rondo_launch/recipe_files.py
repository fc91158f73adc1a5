"""The recipes that a run answers to: the one that its command names, and the one in its folder.

A run's settings are these files' with `--set` on top, and `--resume` need not repeat `--set`. So a checkpoint keeps
what the files said, and what they say differently later is an edit: it takes effect, or is refused.
"""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rondo_core.errors import RondoError
from rondo_core.settings import validate, write_yaml, yaml_text
from rondo_launch.recipe import Recipe, leaves, load_recipe, recipe_path, shipped_recipes
from rondo_launch.run_folder import RunFolder
from rondo_policies.checkpoint import Checkpoint
from rondo_policies.reuse.lost import is_lost

FREE_ON_RESUME = tuple(
    f"training.{key}" for key in ("checkpoint_seconds", "epochs", "minibatches", "samples", "steps", "worlds")
)
OPPONENTS = "training.league.opponents"
"""These may change too, once one of them is gone."""
STATE_KEY = "recipe_files"

Reading = dict[str, dict[str, Any]]
"""A file's plain values for `cpu` and for `cuda`, on which its section `gpu` applies."""


@dataclass(frozen=True)
class RecipeFiles:
    folder: RunFolder
    name: str | None
    now: dict[str, Reading]
    """Of the `named` recipe unless that is the folder's, and of the folder's `own` unless Rondo wrote it."""
    before: dict[str, Reading]
    """The same, when the run last began or resumed."""
    resuming: bool

    @staticmethod
    def read(folder: RunFolder, name: str | None, checkpoint: Checkpoint | None = None) -> "RecipeFiles":
        named_own = _is_own(folder, name)
        now, written = {}, yaml_text(checkpoint.provenance.recipe).encode() if checkpoint else None
        if name and not (named_own and checkpoint):
            now["named"] = _read(name, importing=True)
        if folder.recipe.exists() and folder.recipe.read_bytes() != written:
            now["own"] = _read(str(folder.recipe), importing=named_own)
        before = checkpoint.trainer.get(STATE_KEY, {}) if checkpoint else {}
        return RecipeFiles(folder, name, now, before, resuming=checkpoint is not None)

    def state(self) -> dict[str, Any]:
        """For the checkpoint."""
        named = {"named": self.before["named"]} if "named" in self.before else {}
        return {STATE_KEY: named | self.now}

    def write(self, recipe: Recipe) -> None:
        """Into the folder, unless the file there is the user's work."""
        if "own" not in self.now:
            write_yaml(self.folder.recipe, recipe)

    def resumed(self, stored: Recipe, assignments: Sequence[str], device: str) -> Recipe:
        """`stored`, with the files' edits and then the assignments."""
        old = _flat(stored)
        free = FREE_ON_RESUME + (OPPONENTS,) * any(map(is_lost, stored.training.league.opponents))
        edits: dict[str, Any] = {}
        for role, source in (("named", self.name), ("own", self.folder.recipe)):
            for key, value in self._edits(role, str(source), assignments, old, device).items():
                if key not in free:
                    raise self._refusal(source, key, value, old)
                # A shipped recipe's values are defaults, and no wish of the user's. Nor are opponents that were there.
                if source not in shipped_recipes() and (key != OPPONENTS or role == "own" or role in self.before):
                    edits[key] = value
        recipe = stored.overridden(
            [*(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in edits.items()), *assignments]
        )
        changes = _differences(_flat(recipe), old)
        for key, value in changes.items():
            if key not in free:
                raise self._refusal("--set", key, value, old)
        if lost := next(filter(is_lost, recipe.training.league.opponents), None):
            raise RondoError(
                f"the run plays against {lost}, which is gone; put it back, or name its opponents anew with "
                f"--set {OPPONENTS}=[...]"
            )
        for key, value in changes.items():
            print(f"{key} is now {json.dumps(value)}, and was {json.dumps(old.get(key))}.", file=sys.stderr)
        return recipe

    def _edits(
        self, role: str, source: str, assignments: Sequence[str], old: dict[str, Any], device: str
    ) -> dict[str, Any]:
        """What a file says that is not the run's setting, that it did not say before, and that no assignment hides."""
        if role not in self.now:
            return {}
        kind, importing = "cpu" if device == "cpu" else "cuda", role == "named" or _is_own(self.folder, self.name)
        assigned = _flat(load_recipe(source, assignments, device, importing))
        now = _differences(leaves(self.now[role][kind]), old)
        now = {key: value for key, value in now.items() if value == assigned.get(key)}
        if role not in self.before:
            return now
        # Validation fills in the keys that Rondo has gained since.
        before = _flat(validate(Recipe, self.before[role][kind], self.folder.checkpoint))
        return {key: value for key, value in now.items() if value != before.get(key)}

    def _refusal(self, source: object, key: str, value: Any, old: dict[str, Any]) -> RondoError:
        if "own" in self.now and source in (self.folder.recipe, str(self.folder.recipe)):
            way_on = "undo that edit"
        else:
            way_on = f"go on as it was with `{self.folder.resume_command()}`"
        return RondoError(
            f"{source} has {key} {json.dumps(value)}, where the run has {json.dumps(old.get(key))}, and --resume may "
            f"change only {', '.join(FREE_ON_RESUME)}; {way_on}, or name the run as a new one's training.warm_start"
        )


def _is_own(folder: RunFolder, name: str | None) -> bool:
    return name is not None and folder.is_its_recipe(recipe_path(name))


def _read(name: str, importing: bool) -> Reading:
    return {each: load_recipe(name, (), each, importing).model_dump(mode="json") for each in ("cpu", "cuda")}


def _flat(recipe: Recipe) -> dict[str, Any]:
    return leaves(recipe.model_dump(mode="json"))


def _differences(new: dict[str, Any], old: dict[str, Any]) -> dict[str, Any]:
    """The new values, in the recipe's order. A description is no setting."""
    return {key: new.get(key) for key in new | old if new.get(key) != old.get(key) and key != "description"}
