"""The shipped policies' scores and the demo's learning curve, against those that were recorded.

A change that is not meant to alter them shows here if it does. Exits with 1 if a figure has moved by more than chance.
"""

import argparse
import json
import math
import sys
from pathlib import Path

import rondo_launch as rondo
from rondo_assets import shipped_policies
from rondo_core.atomic import replacing
from rondo_launch.commands.demo import BACKEND, RECIPE
from rondo_launch.recipes.recipe import OPPONENT, load_recipe, recipe_of_shipped
from rondo_policies.training.trainer import Trainer
from rondo_sim.backends import Compute

RECORDED = Path(__file__).with_suffix(".json")
EPISODES = 60
FIGURES = {"pursuit-swarm": "captured_fraction", "tracking": "tracked_fraction"}
CURVE_SAMPLES, CURVE_POINTS = 4_000_000, 4
CURVE_SPREAD = 0.2
"""Two seeds' curves are this far apart at their steepest."""


def scores() -> dict[str, float]:
    """Of a swarm's, the share of what it was to do, as it seldom does all."""
    found = {}
    for name in shipped_policies():
        side = {"team": recipe_of_shipped(name).team}
        figures = rondo.evaluate(name.removesuffix(OPPONENT), policy=name, episodes=EPISODES, seed=1, settings=side)
        found[name] = figures[FIGURES.get(name, "win_rate")]
    return found


def curve() -> dict[str, float]:
    """The student's win rate in training, by samples, so that it does not depend on the computer's speed."""
    recipe = load_recipe(RECIPE, [f"training.samples={CURVE_SAMPLES}"])
    trainer, points = Trainer(recipe, recipe.training, 0, Compute(BACKEND), Path()), {}
    for point in range(1, CURVE_POINTS + 1):
        while trainer.samples < (samples := point * CURVE_SAMPLES // CURVE_POINTS):
            figures = trainer.iterate(trainer.samples / CURVE_SAMPLES)
        points[str(samples)] = figures.get("student/win_rate", 0.0)
    return points


def moved(part: str, before: float, now: float) -> bool:
    mean = (before + now) / 2
    chance = 2 * math.sqrt(2 * mean * (1 - mean) / EPISODES) if part == "scores" else CURVE_SPREAD
    return abs(now - before) > chance


PARTS = {"scores": scores, "curve": curve}


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--record", action="store_true", help="after a change that is meant to move them")
    args = parser.parse_args()
    found = {part: {key: round(value, 3) for key, value in PARTS[part]().items()} for part in args.parts}
    recorded = json.loads(RECORDED.read_text()) if RECORDED.exists() else {}
    if args.record:
        recorded |= found
        with replacing(RECORDED) as draft:
            draft.write_text(json.dumps(recorded, indent=2) + "\n")
    pairs = {part: {key: (recorded[part][key], now) for key, now in each.items()} for part, each in found.items()}
    changed = [key for part, each in pairs.items() for key, pair in each.items() if moved(part, *pair)]
    print(json.dumps({**pairs, "moved": changed}))
    sys.exit(bool(changed))
