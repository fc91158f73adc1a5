"""The shipped soccer and league policies against their yardsticks, on the same seed."""

import argparse
import json

from rondo_launch.matches.sides import side
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.run.evaluation import evaluate

MATCHES = {
    "soccer-1v1": [("scripted", "none"), ("scripted", "random"), ("scripted", "scripted"), ("soccer-1v1", "scripted")],
    "soccer-2v2": [
        ("scripted", "scripted"),
        ("soccer-1v1", "scripted"),
        ("soccer-2v2", "scripted"),
        ("soccer-2v2", "soccer-1v1"),
    ],
    "pursuit-league": [
        ("scripted", "pursuit-evader"),
        ("pursuit", "pursuit-evader"),
        ("pursuit-league", "pursuit-evader"),
        ("pursuit-league", "scripted"),
        ("scripted", "scripted"),
    ],
}


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--recipes", nargs="+", choices=MATCHES, default=list(MATCHES))
    parser.add_argument("--episodes", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for name in args.recipes:
        for policy, opponent in MATCHES[name]:
            scores = evaluate(load_recipe(name), side(policy), side(opponent), args.episodes, args.seed, Compute())
            print(json.dumps({"recipe": name, "policy": policy, "opponent": opponent, **scores.flat()}), flush=True)
