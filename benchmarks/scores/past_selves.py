"""A run's final policy against each of its earlier snapshots, and against any other policies named."""

import argparse
import json
from pathlib import Path

from rondo_launch.matches.sides import side
from rondo_launch.recipes.recipe import load_recipe
from rondo_launch.runs.folder import RunFolder
from rondo_sim.backends import Compute
from rondo_sim.run.evaluation import evaluate


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path)
    parser.add_argument("others", nargs="*")
    parser.add_argument("--episodes", type=int, default=500)
    args = parser.parse_args()
    recipe, final = load_recipe(str(RunFolder(args.run).recipe)), side(str(args.run))
    for name in [*map(str, sorted(args.run.glob("pool/*.pt"))), *args.others]:
        scores = evaluate(recipe, final, side(name), args.episodes, 0, Compute())
        print(json.dumps({"opponent": name, "won": scores.win_rate, "lost": scores.loss_rate}), flush=True)
