from argparse import ArgumentParser, Namespace
from pathlib import Path

from rondo_core.errors import RondoError

HELP = "export a run's last checkpoint as one ONNX file"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="a folder that `rondo train` wrote, or a snapshot")
    parser.add_argument("--team", choices=["blue", "red"], help="where both sides learned (default: the recipe's team)")
    parser.add_argument("--game", metavar="FILE.py:CLASS", help="the code of a game of your own that is not installed")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", required=True, help="the .onnx file to write")


def run(args: Namespace) -> int:
    if args.output.suffix.lower() != ".onnx":
        raise RondoError(f"-o {args.output}: a policy file's name ends in .onnx")

    from rondo_launch.training import export_run
    from rondo_sim.games.own.loading import adopt

    if args.game:
        adopt({"name": args.game}, Path.cwd())
    export_run(args.run, args.output, args.team)
    return 0
