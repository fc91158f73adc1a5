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
    parser.add_argument(
        "--stages",
        action="store_true",
        help="first train the recipes that this one builds on, in DIR/stages (default: reuse their shipped policies)",
    )


def run(args: Namespace) -> int:
    from rondo_launch.recipe import load_recipe
    from rondo_launch.run_folder import RunFolder

    load_recipe(args.recipe, args.set)  # To refuse a bad one before the slow imports.
    folder = RunFolder.choose(args.out, Path(args.recipe).stem, args.resume)

    from rondo_launch import training
    from rondo_launch.stages import with_own_stages
    from rondo_launch.torchrun import joined

    with joined(args.backend, args.device) as compute:
        if args.resume and folder.is_used:
            training.resume(folder, args.set, args.seed, args.minutes, compute)
        else:
            if args.resume:
                print(f"{folder.path} has no checkpoint yet, so the run starts from the beginning.", file=sys.stderr)
            recipe, seed = load_recipe(args.recipe, args.set, compute.device), args.seed or 0
            if args.stages and not folder.is_used:
                if not (staged := with_own_stages(recipe, args.set, folder.path / "stages", seed, compute)):
                    print("The later stages have not begun; repeat this command to go on.", file=sys.stderr)
                    return 0
                recipe = staged
            training.start(recipe, folder, seed, args.minutes, compute)
        print(folder.policy)
    return 0
