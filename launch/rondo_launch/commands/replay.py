"""`rondo replay`: what happened in a logged match."""

import argparse
import dataclasses
import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rondo_core.errors import RondoError
from rondo_launch import outputs
from rondo_launch.commands import options

HELP = "explain a logged match in figures, a report, a video or Rerun, or check it against a policy"
ON_SCREEN = Path("-")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("logs", nargs="+", type=Path, metavar="LOG", help="a match log or a bag; several of one match")
    parser.add_argument("--report", type=Path, metavar="FILE", help="write a self-contained HTML page")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="write the figures as a table")
    parser.add_argument("--video", type=Path, metavar="FILE", help="write a video: .mp4 or .gif")
    parser.add_argument(
        "--camera",
        choices=("3d", "overhead"),
        help="the video's (default: 3d, but overhead for a swarm, or for robots that have no model)",
    )
    parser.add_argument(
        "--view",
        nargs="?",
        const=ON_SCREEN,
        type=Path,
        metavar="FILE.rrd",
        help="open it in Rerun, or save it for that",
    )
    parser.add_argument(
        "--verify",
        metavar="POLICY",
        help="feed the logged readings to this policy; exit 1 unless it gives the logged commands",
    )
    parser.add_argument("--json", action="store_true", help="print the figures as one JSON object")
    parser.add_argument(
        "--spec",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="that of a robot of your own, if it has moved",
    )
    options.add_bag_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from rondo_core.policy_file import PolicyFile
    from rondo_launch.runs.folder import policy_path
    from rondo_replay.analysis.verification import verify
    from rondo_replay.report.report import write_report
    from rondo_replay.report.statistics import match_statistics
    from rondo_replay.report.summary import describe_match, describe_verification, printable
    from rondo_replay.report.table import write_table
    from rondo_replay.video.video import default_camera, write_video
    from rondo_replay.viewer import require_display, view_match

    # Whatever can be refused without reading the logs is refused first.
    recording = None if args.view == ON_SCREEN else args.view
    wanted: list[tuple[Path | None, outputs.Kind, Callable[..., None]]] = [
        (args.report, outputs.REPORT, write_report),
        (args.csv, outputs.TABLE, write_table),
        (args.video, outputs.VIDEO, partial(write_video, camera=args.camera)),
        (recording, outputs.RECORDING, view_match),
    ]
    verified = policy_path(args.verify) if args.verify else None
    inputs = [*args.logs, verified, args.roster, args.profile, *args.spec]
    outputs.check_outputs([(path, kind) for path, kind, _ in wanted], inputs)
    if args.camera and not args.video:
        raise RondoError("--camera is that of the video; add --video FILE")
    if args.view == ON_SCREEN:
        require_display()
    policy = PolicyFile(verified) if verified else None

    match = options.match(args, args.logs, pixels=bool(args.video or args.view or args.verify), specs=args.spec)
    if args.view or (args.video and (args.camera or default_camera(match)) == "3d"):
        from rondo_replay.drawing.looks import missing_models

        for warning in missing_models(match):
            print(f"warning: {printable(warning)}", file=sys.stderr)
    statistics = match_statistics(match)
    verification = verify(match, policy) if policy else None
    for path, _, write in wanted:
        if path:
            write(match, path)
            print(f"Wrote {path}", file=sys.stderr)

    if args.json:
        checked = dataclasses.asdict(verification) if verification else None
        print(json.dumps({**statistics, "verification": checked}, allow_nan=False))
    else:
        print(describe_match(match))
    if verification:
        print(describe_verification(verification), file=sys.stderr if args.json else sys.stdout)
    if args.view == ON_SCREEN:
        sys.stdout.flush()
        view_match(match, None)
    return 1 if verification and not verification.passed else 0
