"""The shipped soccer and league policies against their yardsticks, on the same seed."""

import argparse
import json

from rondo_launch.matches.sides import side
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.run.evaluation import evaluate

MATCHES = {
    "soccer-1v1": [("soccer-1v1", "scripted"), ("soccer-1v1", "soccer-1v1")],
    "soccer-2v2": [("soccer-2v2", "scripted"), ("soccer-2v2", "soccer-2v2"), ("soccer-2v2", "soccer-1v1")],
    "soccer-5v5": [("soccer-5v5", "scripted"), ("soccer-5v5", "soccer-5v5"), ("soccer-2v2", "scripted")],
    "pursuit-league": [("pursuit-league", "pursuit-evader"), ("pursuit-league", "scripted")],
}
"""Each recipe's pairs. The scripted team and the untrained policy meet the first pair's opponent too."""


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--recipes", nargs="+", choices=MATCHES, default=list(MATCHES))
    parser.add_argument("--episodes", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for name in args.recipes:
        recipe, (_, yardstick) = load_recipe(name), MATCHES[name][0]
        for policy, opponent in [*MATCHES[name], ("scripted", yardstick), ("untrained", yardstick)]:
            scores = evaluate(recipe, side(policy, recipe), side(opponent), args.episodes, args.seed, Compute())
            print(json.dumps({"recipe": name, "policy": policy, "opponent": opponent, **scores.flat()}), flush=True)
