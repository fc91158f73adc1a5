"""Samples until `soccer-2v2` wins 0.60 against scripted, from the shipped 1v1 policy and from scratch.

Both train against scripted alone. The 1v1 policy's own samples are not counted.
"""

import argparse
import json
from pathlib import Path

from rondo_core.policy_file import Provenance
from rondo_launch.recipe import load_recipe
from rondo_policies.trained import Trained
from rondo_policies.trainer import Trainer
from rondo_sim.backends import Compute
from rondo_sim.evaluation import evaluate

TARGET = 0.60
STARTS = {"warm": "soccer-1v1", "scratch": "null"}
UNRECORDED = Provenance(recipe={}, seed=0, commit="", minutes=0, samples=0, hardware="")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--starts", nargs="+", choices=STARTS, default=list(STARTS))
    parser.add_argument("--every", type=int, default=750_000, help="samples between scores")
    parser.add_argument("--limit", type=int, default=12_000_000, help="samples before giving up")
    parser.add_argument("--episodes", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    for start in args.starts:
        changes = [f"warm_start={STARTS[start]}", "league.latest=0", "league.pool=0"]
        recipe = load_recipe("soccer-2v2", [f"training.{change}" for change in changes])
        trainer = Trainer(recipe, recipe.training, args.seed, Compute(), Path())
        policy = trainer.camps[0].policy
        live = Trained(Path(start), policy.describe(UNRECORDED), policy)
        for samples in range(args.every, args.limit + 1, args.every):
            while trainer.samples < samples:
                trainer.iterate(trainer.samples / recipe.training.samples)
            won = evaluate(recipe, live, "scripted", args.episodes, 0, Compute()).win_rate
            print(json.dumps({"start": start, "samples": trainer.samples, "win_rate": won}), flush=True)
            if won >= TARGET:
                break
