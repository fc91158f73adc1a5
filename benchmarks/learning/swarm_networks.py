"""The steering encoder beside the others, and with messages: `pursuit-swarm` at equal samples."""

import argparse
import json
from pathlib import Path

from benchmarks.scores.swarms import CASES
from rondo_core.policy_file import PolicyFile
from rondo_launch.recipes.recipe import load_recipe
from rondo_launch.runs import training
from rondo_launch.runs.folder import RunFolder
from rondo_sim.backends import Compute
from rondo_sim.run.evaluation import evaluate

NETWORKS = {name: f"encoder={name}" for name in ("steering", "graph", "pooled", "mlp")} | {
    "no-radial": "radial=false",
    "messages": "message=4",
}


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--networks", nargs="+", choices=NETWORKS, default=list(NETWORKS))
    parser.add_argument("--samples", type=int, default=2_000_000)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1])
    parser.add_argument("--out", type=Path, default=Path("runs/networks"), help="finished runs here are only scored")
    args = parser.parse_args()
    for seed in args.seeds:
        for name in args.networks:
            settings = [f"training.network.{NETWORKS[name]}", f"training.samples={args.samples}"]
            recipe, folder = (
                load_recipe("pursuit-swarm", settings),
                RunFolder(args.out / f"{name}-{args.samples}-{seed}"),
            )
            if not folder.policy.exists() and not training.start(recipe, folder, seed, None, Compute()):
                raise SystemExit(f"stopped; remove {folder.path} before you run this again")
            for case in ("30v10", "300v100"):
                episodes, *size = CASES["pursuit-swarm"][case]
                scores = evaluate(
                    recipe.overridden(size), PolicyFile(folder.policy), "scripted", episodes, 0, Compute()
                )
                print(json.dumps({"network": name, "seed": seed, "case": case, **scores.flat()}), flush=True)
