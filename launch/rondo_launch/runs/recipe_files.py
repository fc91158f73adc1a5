"""The recipes that a run answers to: the one that its command names, and the one in its folder.

A run's settings are these files' with `--set` on top, and `--resume` need not repeat `--set`. So a checkpoint keeps
what the files said, and what they say differently later is an edit: it takes effect, or is refused. A path that is
written as before is no edit, wherever it leads now and whatever its file holds.
"""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rondo_core.errors import RondoError
from rondo_core.settings import leaves, merged, validate, write_yaml, yaml_text
from rondo_launch.recipes.recipe import FILE_KEYS, Recipe, load_recipe, recipe_file, recipe_path, shipped_recipes
from rondo_launch.runs.folder import RunFolder
from rondo_policies.policy.checkpoint import Checkpoint
from rondo_policies.training.lost import is_lost
from rondo_sim.env.extensions import CODE_KEYS
from rondo_sim.tasks.custom.loading import LEARNING, PAY

FREE_ON_RESUME = tuple(
    f"training.{key}" for key in ("checkpoint_seconds", "epochs", "minibatches", "samples", "steps", "worlds")
)
OPPONENTS = "training.league.opponents"
"""These may change too, once one of them is gone."""
IMPLIED = ("training.priors", "training.adapter", *leaves(LEARNING | {"rewards": PAY}))
"""Their defaults were others in version 1, so a file that does not name them leaves them as the run has them."""
STATE_KEY = "recipe_files"

Reading = dict[str, dict[str, Any]]
"""A file's plain values for `cpu` and for `cuda`, on which its section `gpu` applies; and under `paths`, for
each of the two, its `FILE_KEYS` as they are written."""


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
        moves: dict[str, Any] = {}
        for role, source in (("named", self.name), ("own", self.folder.recipe)):
            if source in shipped_recipes() and self.now[role]["cpu"]["description"] == stored.description:
                continue  # The run began from it, and a later Rondo may have tuned it anew.
            edited, moved = self._changes(role, str(source), assignments, old, device)
            moves |= moved
            for key, value in edited.items():
                if key not in free:
                    raise self._refusal(source, key, value, old)
                # A shipped recipe's values are defaults, and no wish of the user's. Nor are opponents that were there.
                if source in shipped_recipes() or (key == OPPONENTS and role == "named" and role not in self.before):
                    continue
                if edits.setdefault(key, value) != value:
                    raise RondoError(
                        f"{self.name} has {key} {json.dumps(edits[key])}, and {source} has {json.dumps(value)}; "
                        f"make them agree, or settle it with --set {key}=..."
                    )
        edits = moves | edits
        settings = [*(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in edits.items()), *assignments]
        recipe = stored.overridden(settings)
        changes = _differences(_flat(recipe), old)
        # The phases give way to a free key that is set.
        freely = stored.overridden(each for each in settings if each.partition("=")[0].strip() in free)
        if recipe.training.phases == freely.training.phases:
            changes.pop("training.phases", None)
        for key, value in changes.items():
            if key not in free and not (key in moves and value == moves[key]):
                raise self._refusal("--set", key, value, old)
        if lost := next(filter(is_lost, recipe.training.league.opponents), None):
            raise RondoError(
                f"the run plays against {lost}, which is gone; put it back, or name its opponents anew with "
                f"--set {OPPONENTS}=[...]"
            )
        for key, value in changes.items():
            print(f"{key} is now {json.dumps(value)}, and was {json.dumps(old.get(key))}.", file=sys.stderr)
        return recipe

    def _changes(
        self, role: str, source: str, assignments: Sequence[str], old: dict[str, Any], device: str
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """A file's edits, and the paths that have moved along with it. Neither is the run's setting or is hidden by an
        assignment, and an edit is what the file did not say before."""
        if role not in self.now:
            return {}, {}
        kind, importing = "cpu" if device == "cpu" else "cuda", role == "named" or _is_own(self.folder, self.name)
        assigned = _flat(load_recipe(source, assignments, device, importing))
        settled = {each.partition("=")[0].strip() for each in assignments}
        now = _differences(leaves(self.now[role][kind]), old)
        now = {key: value for key, value in now.items() if value == assigned.get(key) and key not in settled}
        if role not in self.before:
            named = tuple(leaves(recipe_file(source).values))
            return {key: now[key] for key in now if key.startswith(named) or not key.startswith(IMPLIED)}, {}
        # Validation fills in the keys that Rondo has gained since.
        before = _flat(validate(Recipe, self.before[role][kind], self.folder.checkpoint))
        written = self.before[role].get("paths", {}).get(kind, {})
        same = [key for key, value in self.now[role]["paths"][kind].items() if value == written.get(key)]
        unedited = {key for key in now if key in same or key.partition(".")[0] in same}
        edits = {key: value for key, value in now.items() if key not in unedited and value != before.get(key)}
        return edits, {key: value for key, value in now.items() if key in same and _has_moved(old.get(key), value)}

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
    reading = {each: load_recipe(name, (), each, importing).model_dump(mode="json") for each in ("cpu", "cuda")}
    written = dict(recipe_file(name).values)
    scaled = merged(written, {"training": written.get("gpu") or {}})
    return reading | {"paths": {"cpu": _paths(written), "cuda": _paths(scaled)}}


def _paths(written: dict[str, Any]) -> dict[str, Any]:
    values = leaves(written)
    values.setdefault("game.code", values.get("game.name"))  # Either may name a game's file.
    return {key: value for key, value in values.items() if value and (key in FILE_KEYS or CODE_KEYS.fullmatch(key))}


def _has_moved(old: Any, new: Any) -> bool:
    """Whether each path that differs is gone, and a file of its name is at the new one."""
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(a == b or _has_moved(a, b) for a, b in zip(old, new, strict=True))
    if not (isinstance(old, str) and isinstance(new, str)):
        return False
    return Path(old).name == Path(new).name and is_lost(old) and not is_lost(new)


def _flat(recipe: Recipe) -> dict[str, Any]:
    return leaves(recipe.model_dump(mode="json"))


def _differences(new: dict[str, Any], old: dict[str, Any]) -> dict[str, Any]:
    """The new values, in the recipe's order. A description is no setting."""
    return {key: new.get(key) for key in new | old if new.get(key) != old.get(key) and key != "description"}
