"""Navigation in each kind of floor plan and at each team size: the policy, and ORCA behind a planner."""

import argparse
import json

from rondo_launch.matches.sides import side
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.run.evaluation import evaluate

LAYOUTS = "clutter", "doorway", "corridor", "circle", "rooms"


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--policies", nargs="+", default=["navigation", "scripted"], help="also untrained, or a run")
    parser.add_argument("--layouts", nargs="+", choices=LAYOUTS, default=LAYOUTS)
    parser.add_argument("--sizes", nargs="+", type=int, default=[8, 32, 128])
    parser.add_argument("--robots", type=int, default=384, help="in all the episodes of a case together")
    parser.add_argument("--backend", default="planar")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    args = parser.parse_args()
    for size in args.sizes:
        for layout in args.layouts:
            recipe = load_recipe("navigation", [f"teams=[{size},0]", f"game.layouts=[{layout}]", *args.set])
            for policy in args.policies:
                episodes, compute = max(1, args.robots // size), Compute(args.backend)
                scores = evaluate(recipe, side(policy, recipe), "none", episodes, args.seed, compute)
                print(json.dumps({"robots": size, "layout": layout, "policy": policy, **scores.figures}), flush=True)
