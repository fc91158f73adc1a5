"""Rondo's environments, stepped without learning."""

import torch

from benchmarks.step_rate import rates
from rondo_launch.recipe import load_recipe


def beside_bare(recipe: str, worlds: int, steps: int) -> dict[str, float]:
    torch.set_num_threads(1)  # As in a rollout.
    return rates(load_recipe(recipe), worlds, steps)
