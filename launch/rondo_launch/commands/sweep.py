import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from rondo_launch.commands import options

HELP = "train and score a recipe over seeds and settings, and give one table"


def add_arguments(parser: ArgumentParser) -> None:
    options.add_recipe(parser, seeds=True)
    parser.add_argument(
        "--vary",
        action="append",
        nargs="+",
        default=[],
        metavar=("KEY", "VALUE"),
        help="try each value, such as training.kl 0.01 0.02; several keys give every combination",
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="runs that are here go on (default: runs/RECIPE-sweep)")
    options.add_minutes(parser, "for each run (default: its samples)")
    options.add_episodes(parser, "to score each run by")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: Namespace) -> int:
    from rondo_launch.runs.folder import RUNS
    from rondo_launch.runs.stopping import stop_requests
    from rondo_launch.runs.sweep import table
    from rondo_launch.runs.sweep.grid import variants
    from rondo_launch.runs.sweep.trial import Trial
    from rondo_sim.backends import Compute

    compute, out = Compute.choose(args.backend, args.device), args.out or RUNS / f"{Path(args.recipe).stem}-sweep"
    grid = variants(args.recipe, args.set, args.vary, args.minutes, compute.device)
    out.mkdir(parents=True, exist_ok=True)
    # Seed by seed, so that a sweep which is cut short has tried every variant.
    trials = [Trial(each, seed, out, args.episodes, compute) for seed in dict.fromkeys(args.seeds) for each in grid]
    with stop_requests() as stopping:
        for number, trial in enumerate(trials, 1):
            if not trial.scores and not stopping.is_set():
                print(f"Run {number} of {len(trials)}, in {trial.folder.path}", file=sys.stderr)
                trial.complete(stopping)
    report = table.report(trials)
    print(json.dumps(report) if args.json else table.summary(report))
    if missing := sum(not trial.scores for trial in trials):
        print(f"{missing} of {len(trials)} runs have no score; repeat this command to go on.", file=sys.stderr)
    return 130 if stopping.is_set() else 1 if missing else 0
