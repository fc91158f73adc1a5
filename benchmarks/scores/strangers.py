"""A soccer policy against styles of play that training left out, beside the scripted team and its own first weights."""

import argparse
import json

from benchmarks.support.strangers import STRANGERS
from rondo_launch.matches.sides import side
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.run.evaluation import evaluate


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe")
    parser.add_argument("--policies", nargs="+", help="default: the recipe's shipped one, scripted and untrained")
    parser.add_argument("--episodes", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--backend", default="mujoco")
    args = parser.parse_args()
    recipe, compute = load_recipe(args.recipe), Compute.choose(args.backend)
    for name in args.policies or (args.recipe, "scripted", "untrained"):
        policy, results = side(name, recipe), {}
        opponents = {each.__name__: side(each) for each in STRANGERS} | {"scripted": "scripted", "itself": policy}
        for label, opponent in opponents.items():
            scores = evaluate(recipe, policy, opponent, args.episodes, args.seed, compute)
            results[label] = [round(scores.win_rate, 3), round(scores.loss_rate, 3)]
        lead = sum(results[each.__name__][0] - results[each.__name__][1] for each in STRANGERS) / len(STRANGERS)
        print(json.dumps({"policy": name, "won_lost": results, "lead_over_strangers": round(lead, 3)}), flush=True)
