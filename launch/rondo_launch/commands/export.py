from argparse import ArgumentParser, Namespace
from pathlib import Path

from rondo_core.errors import RondoError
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

    from rondo_launch.recipes.recipe import named_files
    from rondo_launch.runs.folder import RunFolder
    from rondo_launch.runs.training import export_run
    from rondo_policies.policy.checkpoint import Checkpoint
    from rondo_sim.env.extensions import adopt_stored_code
    from rondo_sim.tasks.custom.loading import adopt

    if args.game:
        adopt({"name": args.game}, Path.cwd())
    source = args.run if args.run.suffix.lower() == ".pt" and args.run.is_file() else RunFolder(args.run).checkpoint
    if not source.is_file():
        raise RondoError(f"{args.run} has no {source.name}; name a folder that `rondo train` wrote")
    checkpoint, path, there = Checkpoint.load(source), args.output, RunFolder(args.output.parent)
    if args.code or args.game:
        beside = [args.game.rpartition(":")[0]] if args.game else []
        adopt_stored_code(checkpoint.provenance.recipe, args.code, beside)
    # It must not replace a policy that the run builds on, or pass for another run's or side's.
    outputs.check_outputs([(path, outputs.POLICY)], named_files(checkpoint.provenance.recipe))
    if there.checkpoint.exists() and path in (there.policy, there.opponent):
        proper = there.policy if args.team in (None, next(iter(checkpoint.policies))) else there.opponent
        if path != proper or not source.samefile(there.checkpoint):
            raise RondoError(f"{path} is where the run in {there.path} keeps a policy of its own; name another file")
    export_run(source, path, args.team)
    return 0
