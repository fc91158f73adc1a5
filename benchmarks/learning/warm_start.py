"""Samples until each run first wins 0.60 against scripted, by exported snapshots. A source's are not counted."""

import argparse
import json
import tempfile
from pathlib import Path

from rondo_core.policy_file import PolicyFile
from rondo_launch.recipes.recipe import load_recipe
from rondo_launch.runs.folder import RunFolder
from rondo_policies.policy.export import export
from rondo_policies.policy.trained import Trained
from rondo_sim.backends import Compute
from rondo_sim.run.evaluation import evaluate

TARGET = 0.60


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", type=Path, help="one with training.warm_start, and one without")
    parser.add_argument("--every", type=int, default=1, help="snapshots between scores")
    parser.add_argument("--episodes", type=int, default=500)
    args = parser.parse_args()
    for run in args.runs:
        recipe = load_recipe(str(RunFolder(run).recipe))
        snapshots = list(enumerate(sorted(run.glob("pool/*.pt")), 1))
        for count, snapshot in snapshots[args.every - 1 :: args.every]:
            trained = Trained.load(snapshot)
            with tempfile.TemporaryDirectory() as scratch:
                export(trained.policy, trained.spec.provenance, path := Path(scratch) / "snapshot.onnx")
                won = evaluate(recipe, PolicyFile(path), "scripted", args.episodes, 0, Compute()).win_rate
            samples = count * recipe.training.league.snapshot_samples
            print(json.dumps({"run": str(run), "samples": samples, "win_rate": won}), flush=True)
            if won >= TARGET:
                break
