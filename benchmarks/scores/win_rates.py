"""Who catches the scripted evader: the shipped policy and its yardsticks, on the same seed."""

import argparse
import json

from rondo_launch.matches.sides import side
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.run.evaluation import evaluate

CASES = [[], *([f"arena.size=[{width},{width}]"] for width in (4, 5, 6)), ["teams=[2,1]"]]


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--recipe", default="pursuit", help="or pursuit-lidar")
    parser.add_argument("--policy", help="default: the recipe's shipped one")
    parser.add_argument("--cases", type=int, default=len(CASES), help="how many of the first")
    parser.add_argument("--episodes", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for changes in CASES[: args.cases]:
        recipe = load_recipe(args.recipe, changes)
        for name in (args.policy or args.recipe, "scripted", "untrained"):
            scores = evaluate(recipe, side(name, recipe), "scripted", args.episodes, args.seed, Compute())
            print(json.dumps({"pursuers": name, "set": changes, **scores.flat()}), flush=True)
