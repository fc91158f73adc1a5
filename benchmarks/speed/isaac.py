"""The processor time of a control step in Isaac Lab, with scripted players, sensing and rules.

It moves to Isaac Lab's interpreter, as the commands do.
"""

import argparse
import json
import sys
import time

import psutil
import torch

from rondo_core.rules import BLUE, RED
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.backends.isaac.interpreter import hand_over
from rondo_sim.env.environment import Environment
from rondo_sim.players.lineup import field

WARM_UP = 2


@torch.inference_mode()
def step_seconds(recipe: str, worlds: int, steps: int) -> float:
    """Starting up is not counted."""
    env = Environment(load_recipe(recipe), worlds, 0, Compute.choose("isaac", "cpu"), rewarded=False)
    players, marks = [field("scripted", env, team) for team in (BLUE, RED)], []
    for _ in range(WARM_UP + steps):
        env.step(*(player.act() for player in players))
        marks.append(time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children()))
    return (marks[-1] - marks[WARM_UP - 1]) / steps


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--recipes", nargs="+", default=["soccer-1v1", "pursuit"])
    parser.add_argument("--worlds", type=int, default=200)
    parser.add_argument("--steps", type=int, default=10)
    args = parser.parse_args()
    hand_over(["-m", "benchmarks", "isaac", *sys.argv[1:]])
    print(json.dumps({recipe: round(step_seconds(recipe, args.worlds, args.steps), 3) for recipe in args.recipes}))
