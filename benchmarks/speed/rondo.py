"""Rondo's training rates."""

import tempfile
from pathlib import Path

from rondo_launch.recipe import load_recipe
from rondo_policies.trainer import Trainer
from rondo_sim.backends import Compute


def trainer(name: str, *settings: str) -> Trainer:
    recipe = load_recipe(name, settings)
    return Trainer(recipe, recipe.training, 0, Compute(), Path(tempfile.gettempdir()))
