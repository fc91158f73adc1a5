"""`rondo replay`: what happened in a logged match."""

import argparse
import dataclasses
import json
import sys
from pathlib import Path

HELP = "summarise a logged match, draw it as a video or a report, or check it against a policy"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("logs", nargs="+", type=Path, metavar="LOG", help="a match log, or several of one match")
    parser.add_argument("--report", type=Path, metavar="FILE", help="write a self-contained HTML page")
    parser.add_argument("--video", type=Path, metavar="FILE", help="write a video, in 3-D for humanoids: .mp4 or .gif")
    parser.add_argument(
        "--verify",
        type=Path,
        metavar="POLICY",
        help="feed the logged readings to this policy file; exit 1 unless it gives the logged commands",
    )
    parser.add_argument("--json", action="store_true", help="print the figures as one JSON object")


def run(args: argparse.Namespace) -> int:
    from rondo_core.errors import RondoError
    from rondo_core.policy_file import PolicyFile
    from rondo_replay.destination import check_destination
    from rondo_replay.match import load_match
    from rondo_replay.report import write_report
    from rondo_replay.statistics import match_statistics
    from rondo_replay.summary import describe_match, describe_verification
    from rondo_replay.verification import verify
    from rondo_replay.video import video_format, write_video

    # Whatever can be refused without reading the logs is refused first.
    for output in filter(None, (args.report, args.video)):
        check_destination(output, [*args.logs, *filter(None, [args.verify])])
    if args.video:
        video_format(args.video)
        if args.report and args.report.resolve() == args.video.resolve():
            raise RondoError(f"--report and --video both name {args.video}; give each its own file")
    policy = PolicyFile(args.verify) if args.verify else None

    match = load_match(args.logs)
    for warning in match.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    statistics = match_statistics(match)
    verification = verify(match, policy) if policy else None
    for path, write in ((args.report, write_report), (args.video, write_video)):
        if path:
            write(match, path)
            print(f"Wrote {path}", file=sys.stderr)

    if args.json:
        checked = dataclasses.asdict(verification) if verification else None
        print(json.dumps({**statistics, "verification": checked}, allow_nan=False))
    else:
        print(describe_match(statistics))
    if verification:
        print(describe_verification(verification), file=sys.stderr if args.json else sys.stdout)
    return 1 if verification and not verification.passed else 0
