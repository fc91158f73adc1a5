"""Run in Isaac Lab's interpreter: plays recorded commands in several scenes at once, and saves where bodies went."""

import sys
from itertools import zip_longest

import psutil
import torch

from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment


def path(recipe, settings, commands):
    """Yields `[world, body, 3]` after each step."""
    env = Environment(load_recipe(recipe, settings), len(commands[0][0]), 0, Compute.choose("isaac", "cpu"))
    for each in commands:
        assert not env.step(*each).diverged.any()
        yield env.simulation.poses()[..., :3]
    assert not psutil.Process().children(), "another process steps the scene"


if __name__ == "__main__":
    jobs = torch.load(sys.argv[1])
    with torch.inference_mode():
        in_turn = list(zip_longest(*(path(*job) for job in jobs.values())))
    paths = [torch.stack([step for step in own if step is not None]) for own in zip(*in_turn, strict=True)]
    torch.save(dict(zip(jobs, paths, strict=True)), sys.argv[2])
