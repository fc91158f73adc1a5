"""Learning on one rank and on several, at equal samples: each run's win rate, and their mean and deviation."""

import argparse
import json
import os
import statistics
import subprocess
from pathlib import Path

from benchmarks.support.small_batches import SMALL_BATCHES
from rondo_core.policy_file import PolicyFile
from rondo_launch.recipes.recipe import load_recipe
from rondo_launch.runs.folder import RunFolder
from rondo_sim.backends import Compute
from rondo_sim.run.evaluation import evaluate

SCRIPT = Path(__file__).parents[2] / "launch" / "several_gpus.sh"


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--recipe", default="pursuit")
    parser.add_argument("--ranks", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--samples", type=int, default=750_000)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--episodes", type=int, default=300)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--out", type=Path, default=Path("runs/ranks"), help="finished runs here are only scored")
    args = parser.parse_args()
    settings = [*SMALL_BATCHES * (args.recipe == "pursuit"), f"training.samples={args.samples}"]
    won: dict[int, list[float]] = {count: [] for count in args.ranks}
    for seed in args.seeds:
        for count in args.ranks:
            folder = RunFolder(args.out / f"{Path(args.recipe).stem}-{args.samples}-{count}-{seed}")
            if not folder.policy.exists():
                own = [f"--out={folder.path}", f"--seed={seed}", *(f"--set={each}" for each in settings)]
                command = [SCRIPT, args.recipe, *own, f"--device={args.device}", "--resume"]
                subprocess.run(command, env=os.environ | {"PROCESSES": str(count)}, check=True, stdout=2)
            policy = PolicyFile(folder.policy)
            if (samples := policy.spec.provenance.samples) < args.samples:
                raise SystemExit(f"{folder.path} was cut short; delete it")
            rate = evaluate(load_recipe(args.recipe), policy, "scripted", args.episodes, 0, Compute()).win_rate
            won[count].append(rate)
            print(json.dumps({"ranks": count, "seed": seed, "samples": samples, "win_rate": rate}), flush=True)
    for count, rates in won.items():
        deviation = statistics.stdev(rates) if rates[1:] else None
        print(json.dumps({"ranks": count, "mean": statistics.fmean(rates), "deviation": deviation}))
