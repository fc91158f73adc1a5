"""How much of their score on `mujoco` the shipped policies keep on the other backends.

All backends play the same seed, and so the same bodies and starts. The interval of the share that is kept takes the
episodes as independent all the same, which makes it a little too wide.
"""

import argparse
import json
import math
import time

from rondo_launch.api import evaluate

RECIPES = ["pursuit", "soccer-1v1", "op3-walk"]


def kept(rate: float, reference: float, episodes: int) -> dict[str, object]:
    """The ratio of two win rates, with Katz's 95% interval."""
    if not rate or not reference:
        return {"kept": rate / reference if reference else None, "kept_ci95": None}
    spread = 1.96 * math.sqrt((1 / rate + 1 / reference - 2) / episodes)
    low, ratio, high = (round(rate / reference * math.exp(side * spread), 3) for side in (-1, 0, 1))
    return {"kept": ratio, "kept_ci95": [low, high]}


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--recipes", nargs="+", default=RECIPES)
    parser.add_argument("--backends", nargs="+", default=["warp", "isaac"])
    parser.add_argument("--episodes", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for recipe in args.recipes:
        reference = None
        for backend in ["mujoco", *args.backends]:
            began = time.monotonic()
            scores = evaluate(recipe, episodes=args.episodes, seed=args.seed, backend=backend)
            share = {} if reference is None else kept(scores["win_rate"], reference, args.episodes)
            reference = scores["win_rate"] if reference is None else reference
            seconds = round(time.monotonic() - began)
            print(json.dumps({"recipe": recipe, "backend": backend, **share, **scores, "seconds": seconds}), flush=True)
