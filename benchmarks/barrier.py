"""What the collision barrier prevents and what it costs: two teams trained alike, with it and without."""

import argparse
import json
import tempfile
from dataclasses import asdict
from pathlib import Path

from rondo_core.policy_file import PolicyFile
from rondo_launch import training
from rondo_launch.recipe import load_recipe
from rondo_launch.run_folder import RunFolder
from rondo_sim.backends import Compute
from rondo_sim.evaluation import evaluate

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=3_000_000)
    parser.add_argument("--episodes", type=int, default=1000)
    args = parser.parse_args()
    for enabled in (True, False):
        recipe = load_recipe("pursuit", [f"training.barrier.enabled={enabled}", f"training.samples={args.samples}"])
        with tempfile.TemporaryDirectory() as path:
            folder = RunFolder(Path(path))
            training.start(recipe, folder, seed=1, minutes=None, compute=Compute())
            scores = evaluate(recipe, PolicyFile(folder.policy), "scripted", args.episodes, 0, Compute())
        print(json.dumps({"barrier": enabled, **asdict(scores)}), flush=True)
