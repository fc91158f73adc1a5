"""`rondo upgrade`: copy an older match log into the present format."""

import argparse
import sys
from pathlib import Path

from rondo_launch import outputs

HELP = "copy an older match log into the present format, which `ros2 bag play` cannot drive a robot with"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", type=Path, metavar="LOG", help="a match log, which is left as it is")
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="FILE", help="the new log to write")


def run(args: argparse.Namespace) -> int:
    outputs.check_outputs([(args.out, outputs.NEW_LOG)], [args.log])

    from rondo_core.log.upgrade import upgrade_log

    for cause in dict.fromkeys(loss.cause for loss in upgrade_log(args.log, args.out)):
        print(f"warning: {args.log} {cause}; the copy has what could be read", file=sys.stderr)
    print(f"Wrote {args.out}", file=sys.stderr)
    return 0
