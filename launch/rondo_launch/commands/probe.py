"""`rondo probe`: what a policy's memory knows."""

import dataclasses
import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from rondo_core.errors import RondoError
from rondo_launch.commands import options

HELP = "decode the robot's, the ball's and the opponent's position from a policy's memory"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("policy", metavar="POLICY", help=options.POLICY_FILES)
    parser.add_argument(
        "logs", nargs="*", type=Path, metavar="LOG", help="each the log or the bag of a different match"
    )
    parser.add_argument(
        "--match",
        action="append",
        nargs="+",
        default=[],
        type=Path,
        metavar="LOG",
        help="one more match, from several logs; it may be repeated",
    )
    parser.add_argument("--json", action="store_true", help="print the figures as one JSON object")
    options.add_bag_arguments(parser)


def run(args: Namespace) -> int:
    from tqdm import tqdm

    if not (matches := [[log] for log in args.logs] + args.match):
        raise RondoError("name the logs of some matches after the policy; `rondo play` makes them")
    policy = options.policy_file(args.policy)

    from rondo_replay.perception.probes import probe
    from rondo_replay.perception.summary import describe_probes

    progress = tqdm(matches, "Matches", leave=False, delay=2, disable=None)
    probes = probe((options.match(args, logs) for logs in progress), policy)
    print(json.dumps(dataclasses.asdict(probes), allow_nan=False) if args.json else describe_probes(probes))
    return 0
