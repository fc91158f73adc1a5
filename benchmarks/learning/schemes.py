"""Concurrent, two-stage and student-only training of a walk, at equal samples: the student's tracking error."""

import argparse
import json
from pathlib import Path

from rondo_core.policy_file import PolicyFile
from rondo_launch.recipes.recipe import load_recipe
from rondo_launch.runs import training
from rondo_launch.runs.folder import RunFolder
from rondo_sim.backends import Compute
from rondo_sim.run.evaluation import evaluate

SCHEMES = ["concurrent", "two-stage", "student-only"]
SECOND_STAGE = 0.25
"""Of the budget. A recipe's own `student_share` is one of worlds, and might leave the teacher too little."""


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--recipe", default="go2-walk")
    parser.add_argument("--schemes", nargs="+", choices=SCHEMES, default=SCHEMES[:2])
    parser.add_argument("--samples", type=int, default=4_500_000)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--episodes", type=int, default=100)
    parser.add_argument("--out", type=Path, default=Path("runs/schemes"), help="finished runs here are only scored")
    args = parser.parse_args()
    for seed in args.seeds:
        for scheme in args.schemes:
            settings = [f"training.scheme={scheme}", f"training.samples={args.samples}"]
            recipe = load_recipe(
                args.recipe, settings + [f"training.student_share={SECOND_STAGE}"] * (scheme == "two-stage")
            )
            folder = RunFolder(args.out / f"{Path(args.recipe).stem}-{scheme}-{args.samples}-{seed}")
            if not folder.policy.exists() and not training.start(recipe, folder, seed, None, Compute()):
                raise SystemExit(f"stopped; remove {folder.path} before you run this again")
            scores = evaluate(recipe, PolicyFile(folder.policy), "none", args.episodes, 0, Compute())
            print(json.dumps({"scheme": scheme, "seed": seed, **scores.figures}), flush=True)
