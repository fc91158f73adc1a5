"""Training a recipe's earlier stages, where they have no shipped policies or in place of those."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from rondo_assets import shipped_policies
from rondo_launch.recipes.recipe import Recipe, load_recipe, shipped_recipes
from rondo_launch.runs import training
from rondo_launch.runs.folder import RunFolder
from rondo_sim.backends import Compute

OF_THE_ROBOT = ("robot.", "randomisation.", "sensors.", "dynamics", "opponent_dynamics")
"""Assignments to these keys hold for every stage."""


def with_own_stages(
    recipe: Recipe, assignments: Sequence[str], folder: Path, seed: int, compute: Compute, every: bool
) -> Recipe | None:
    """Train each shipped recipe that this one starts or learns from, in a folder of its name, and point to those.

    Unless `every`, only those that have no shipped policy. They are for any robot, and train this recipe's.
    A stage that is there already is finished or kept. Returns None if the user stopped one.
    """
    settings, shared = recipe.training, [each for each in assignments if each.strip().startswith(OF_THE_ROBOT)]
    runs: dict[str | None, str] = {}
    for name in dict.fromkeys([settings.warm_start, *settings.kickstart.teachers]):
        if name is None or name not in shipped_recipes() or (name in shipped_policies() and not every):
            continue
        robot = [] if name in shipped_policies() else [f"robot={recipe.robot.model_dump_json()}"]
        run = RunFolder(folder / name)
        stage = with_own_stages(
            load_recipe(name, [*robot, *shared], compute.device), shared, folder, seed, compute, every
        )
        if stage is None:
            return None
        print(f"Stage {name}, in {run.path}", file=sys.stderr)
        if run.is_used:
            finished = training.resume(run, [*robot, *shared], seed, None, compute)
        else:
            finished = training.start(stage, run, seed, None, compute)
        if not finished:
            return None
        runs[name] = str(run.path)
    if not runs:
        return recipe
    teachers = [runs.get(name, name) for name in settings.kickstart.teachers]
    changes = {"warm_start": runs.get(settings.warm_start, settings.warm_start), "kickstart.teachers": teachers}
    return recipe.overridden(
        f"training.{key}={json.dumps(value, ensure_ascii=False)}" for key, value in changes.items()
    )
