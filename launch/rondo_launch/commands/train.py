import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from rondo_launch.commands import options

HELP = "train a team, and export it to DIR/policy.onnx"


def add_arguments(parser: ArgumentParser) -> None:
    options.add_recipe(parser, seed=None)
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: a new folder in runs/")
    parser.add_argument(
        "--minutes",
        type=options.MINUTES,
        metavar="M",
        help="train for this long, whatever training.samples says",
    )
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint in DIR")


def run(args: Namespace) -> int:
    from rondo_launch.recipe import load_recipe
    from rondo_launch.run_folder import RunFolder

    recipe = load_recipe(args.recipe, args.set)
    folder = RunFolder.choose(args.out, Path(args.recipe).stem, args.resume)

    from rondo_launch import training
    from rondo_sim.backends import Compute

    compute = Compute.choose(args.backend, args.device)
    if args.resume and folder.is_used:
        training.resume(folder, args.set, args.seed, args.minutes, compute)
    else:
        if args.resume:
            print(f"{folder.path} has no checkpoint yet, so the run starts from the beginning.", file=sys.stderr)
        training.start(recipe, folder, args.seed or 0, args.minutes, compute)
    print(folder.policy)
    return 0
