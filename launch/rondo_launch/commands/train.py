import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from rondo_launch import api
from rondo_launch.commands import options

HELP = "train a team, and export it to DIR/policy.onnx"


def add_arguments(parser: ArgumentParser) -> None:
    options.add_recipe(parser, seed=None)
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: a new folder in runs/")
    options.add_minutes(parser, "train for this long, whatever training.samples says")
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint in DIR")
    parser.add_argument(
        "--stages",
        action="store_true",
        help="first train the recipes that this one builds on, in DIR/stages (default: those with no shipped policy)",
    )


def run(args: Namespace) -> int:
    own = {"out": args.out, "minutes": args.minutes, "resume": args.resume, "stages": args.stages}
    try:
        policy: Path | None = api.train(args.recipe, **own, **options.of_the_recipe(args))
    except api.Stopped as stop:
        policy = stop.policy
    if policy and os.environ.get("RANK", "0") == "0":
        print(policy)
    return 0
