from argparse import ArgumentParser, Namespace
from pathlib import Path

from rondo_launch import outputs

HELP = "export a run's last checkpoint as one ONNX file"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="a folder that `rondo train` wrote, or a snapshot")
    parser.add_argument("--team", choices=["blue", "red"], help="where both sides learned (default: the recipe's team)")
    parser.add_argument("--game", metavar="FILE.py:CLASS", help="the code of a game of your own that is not installed")
    parser.add_argument(
        "--code", metavar="FILE.py", action="append", default=[], help="a file of yours that the run names"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", required=True, help="the .onnx file to write")


def run(args: Namespace) -> int:
    outputs.check_outputs([(args.output, outputs.POLICY)])

    from rondo_launch.runs.training import adopt_run_code, check_export, export_run
    from rondo_sim.tasks.custom.loading import adopt

    if args.game:
        adopt({"name": args.game}, Path.cwd())
    adopt_run_code(args.run, args.code)
    check_export(args.run, args.output, args.team)
    export_run(args.run, args.output, args.team)
    return 0
