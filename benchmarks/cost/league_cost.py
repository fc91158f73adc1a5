"""What the league costs: training speed beside a run against scripted alone, and memory as the pool grows.

The runs take turns, update by update, so that a change in the machine's speed meets them all alike.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import psutil

from rondo_core.policy_file import Provenance
from rondo_launch.recipes.recipe import Recipe, load_recipe
from rondo_policies.training.trainer import Trainer
from rondo_sim.backends import Compute

ALONE = ["training.league.latest=0", "training.league.pool=0", "training.league.sides=one"]
OFTEN = ["training.league.snapshot_samples=1", "training.warm_start=null"]


def step(trainer: Trainer, recipe: Recipe) -> tuple[int, float]:
    """Samples and seconds."""
    samples, start = trainer.samples, time.perf_counter()
    trainer.iterate(0)
    made = Provenance(recipe=recipe.model_dump(mode="json"), seed=0, commit="", minutes=0, samples=0, hardware="")
    trainer.snapshot_if_due(lambda: made)
    return trainer.samples - samples, time.perf_counter() - start


def speed(name: str, folder: Path, updates: int) -> dict[str, float]:
    """Samples a second in the league and alone; then the league's share of that rate, and of world steps a second."""
    recipes = [load_recipe(name, OFTEN + changes) for changes in ([], ALONE)]
    trainers = [Trainer(recipe, recipe.training, 0, Compute(), folder) for recipe in recipes]
    for runner in trainers[0].runners:  # The dearest case: a snapshot on every court.
        runner.pool.scores["scripted"] = 0
    step(trainers[0], recipes[0])
    for runner in trainers[0].runners:
        runner.matchmaker.tick += 10_000
    rounds = [[step(*pair) for pair in zip(trainers, recipes, strict=True)] for _ in range(2 + updates)][2:]
    league, alone = (sum(n for n, _ in run) / sum(s for _, s in run) for run in zip(*rounds, strict=True))
    league_seconds, alone_seconds = (sum(s for _, s in run) for run in zip(*rounds, strict=True))
    # Self-play takes two teams' samples from a world, and two sides have worlds each.
    worlds = len(trainers[0].runners) * alone_seconds / league_seconds
    return {
        "league": round(league),
        "alone": round(alone),
        "samples": round(league / alone, 3),
        "worlds": round(worlds, 3),
    }


def memory(folder: Path, snapshots: int) -> dict[int, int]:
    """Megabytes at each size of the pool. Short episodes change every court's opponent at each update."""
    recipe = load_recipe("soccer-1v1", [*OFTEN, "training.worlds=32", "training.steps=4", "game.seconds=0.2"])
    trainer, sizes = Trainer(recipe, recipe.training, 0, Compute(), folder), {}
    for count in range(1, snapshots + 1):
        step(trainer, recipe)
        if count % (snapshots // 5) == 0:
            sizes[count] = psutil.Process().memory_info().rss // 10**6
    return sizes


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--recipes", nargs="+", default=["soccer-1v1", "soccer-2v2", "pursuit-league"])
    parser.add_argument("--updates", type=int, default=8)
    parser.add_argument("--snapshots", type=int, default=200)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps({"megabytes": memory(Path(scratch, "memory"), args.snapshots)}), flush=True)
        for name in args.recipes:
            print(json.dumps({"recipe": name, **speed(name, Path(scratch, name), args.updates)}), flush=True)
