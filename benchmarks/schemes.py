"""Concurrent, two-stage and student-only training of `op3-walk`, at equal samples: the student's tracking error."""

import argparse
import json
from pathlib import Path

from rondo_launch import training
from rondo_launch.recipe import load_recipe
from rondo_launch.run_folder import RunFolder
from rondo_policies.trained import Trained
from rondo_sim.backends import Compute
from rondo_sim.evaluation import evaluate

SCHEMES = ["concurrent", "two-stage", "student-only"]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--schemes", nargs="+", choices=SCHEMES, default=SCHEMES)
    parser.add_argument("--samples", type=int, default=3_000_000)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--episodes", type=int, default=200)
    parser.add_argument("--out", type=Path, default=Path("runs/schemes"))
    args = parser.parse_args()
    for seed in args.seeds:
        for scheme in args.schemes:
            recipe = load_recipe("op3-walk", [f"training.scheme={scheme}", f"training.samples={args.samples}"])
            folder = RunFolder(args.out / f"{scheme}-{seed}")
            training.start(recipe, folder, seed, None, Compute(), exporting=False)
            scores = evaluate(recipe, Trained.load(folder.path), "none", args.episodes, 0, Compute())
            print(json.dumps({"scheme": scheme, "seed": seed, **scores.figures}), flush=True)
