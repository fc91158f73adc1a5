"""Swarm policies beside the scripted players and untrained weights: at every size, with failures, and on wheels."""

import argparse
import json
import math

from rondo_launch.matches.sides import side
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.run.evaluation import evaluate

CASES = {
    "pursuit-swarm": {
        "6v2": (200, "teams=[6,2]"),
        "30v10": (50, "teams=[30,10]"),
        "300v100": (10, "teams=[300,100]"),
        "1000v1000": (1, "teams=[1000,1000]"),
        "30v10-failures": (50, "teams=[30,10]", "failures=0.25"),
        "300v100-failures": (10, "teams=[300,100]", "failures=0.25"),
        "wheels": (50, "teams=[30,10]", "robot.planar=false"),
    },
    "tracking": {f"{n}v{n}": (max(2, 800 // n), f"teams=[{n},{n}]") for n in (4, 20, 100, 1000)},
    "pursuit-crazyflie": {"3v1": (500,), "one-lands": (500, "failures=0.33"), "2v1": (500, "teams=[2,1]")},
}
"""The number of episodes, and the settings."""
UNTRAINED_SHARE = 0.2
"""Of the episodes. First weights do about the same in all."""


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", choices=CASES)
    parser.add_argument("--cases", nargs="+", help="default: all of the recipe's")
    parser.add_argument("--policies", nargs="+", help="default: the shipped one, scripted and untrained")
    args = parser.parse_args()
    for case in args.cases or CASES[args.recipe]:
        episodes, *settings = CASES[args.recipe][case]
        recipe = load_recipe(args.recipe, settings)
        for policy in args.policies or (args.recipe, "scripted", "untrained"):
            played = math.ceil(UNTRAINED_SHARE * episodes) if policy == "untrained" else episodes
            scores = evaluate(recipe, side(policy, recipe), "scripted", played, 0, Compute())
            print(json.dumps({"case": case, "policy": policy, **scores.flat()}), flush=True)
