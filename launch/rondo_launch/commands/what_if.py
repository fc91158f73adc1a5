"""`rondo what-if`: how another policy would have answered a match's readings."""

import dataclasses
import json
import shlex
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from rondo_launch import outputs
from rondo_launch.commands import options

HELP = "run another policy on a match's logged readings, and show where its commands differ"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("policy", metavar="POLICY", help=options.POLICY_FILES)
    parser.add_argument("logs", nargs="+", type=Path, metavar="LOG", help="a match log or a bag; several of one match")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw where and when: .png, .svg or .pdf")
    parser.add_argument("--json", action="store_true", help="print the figures as one JSON object")
    options.add_bag_arguments(parser)


def run(args: Namespace) -> int:
    from rondo_replay.analysis.what_if.comparison import compare, traces
    from rondo_replay.analysis.what_if.summary import describe_comparison
    from rondo_replay.report.summary import printable

    outputs.check_outputs([(args.plot, outputs.CHART)], [*args.logs, args.policy, args.roster, args.profile])
    policy, match = options.policy_file(args.policy), options.match(args, args.logs)
    found = traces(match, policy)
    comparison = compare(match, policy, found)
    if args.plot:
        from rondo_replay.analysis.what_if.plot import write_plot

        write_plot(match, comparison, found, args.plot)
        print(f"Wrote {args.plot}", file=sys.stderr)
    if args.json:
        print(json.dumps({**dataclasses.asdict(comparison), "warnings": match.warnings}, allow_nan=False))
        return 0
    lines = describe_comparison(comparison)
    if first := next((moment for moment in comparison.moments if moment.episode), None):
        own = next(trace.robot.team for trace in found if trace.robot.name == first.robot)
        flag = "--policy" if own == (match.info.recipe.get("team") == "red") else "--opponent"
        words = ["rondo", "play", "--from", *map(options.argument, args.logs), "--at", str(first.time)]
        words += [flag, options.argument(args.policy)]
        words += [f"--{key}={value}" for key in ("profile", "roster") if (value := getattr(args, key))]
        lines.append(f"Play on from there: {shlex.join(words)}")
    print("\n".join(map(printable, lines)))
    return 0
