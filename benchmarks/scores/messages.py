"""What messages are worth in hide-and-seek: each team of seekers against each hider, as messages are lost."""

import argparse
import json

from rondo_launch.matches.sides import side
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.run.evaluation import evaluate

HIDERS = "hide-and-seek-opponent", "hide-and-seek-silent-opponent", "scripted"


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--talking", default="hide-and-seek", help="the seekers with messages")
    parser.add_argument("--others", nargs="*", default=["hide-and-seek-silent", "scripted", "untrained"])
    parser.add_argument("--hiders", nargs="+", default=HIDERS)
    parser.add_argument("--losses", nargs="+", type=float, default=[0, 0.2, 0.8, 1])
    parser.add_argument("--episodes", type=int, default=1000)
    parser.add_argument("--backend", default="planar")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for hider in args.hiders:
        for seekers, loss in [*((args.talking, loss) for loss in args.losses), *((each, 0) for each in args.others)]:
            recipe = load_recipe("hide-and-seek", [f"sensors.message_loss={loss}"])
            players = side(seekers, recipe), side(hider, recipe, 1)
            scores = evaluate(recipe, *players, args.episodes, args.seed, Compute(args.backend))
            print(json.dumps({"seekers": seekers, "hider": hider, "lost": loss, **scores.flat()}), flush=True)
