"""`rondo room`: from photos of a room to the file that robots train in."""

import json
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from rondo_core.errors import RondoError
from rondo_launch import outputs
from rondo_launch.commands import options

if TYPE_CHECKING:
    from rondo_calibration.boards import Board
    from rondo_calibration.room.alignment import Points
    from rondo_calibration.room.field import Field

HELP = "fit a NeRF to photos of a room, bake it or a phone's splats for training, and check both"
ARENA = (3.2, 3.2)
STEPS = options.between(int, 1, 10_000_000)


def add_arguments(parser: ArgumentParser) -> None:
    stages = parser.add_subparsers(dest="stage", metavar="STAGE", required=True)

    def stage(name: str, text: str) -> ArgumentParser:
        command = stages.add_parser(name, help=text, description=text, allow_abbrev=False)
        by = command.add_mutually_exclusive_group()
        by.add_argument("--board", metavar="SPEC", help="the ChArUco board at the arena's centre (default: Rondo's)")
        by.add_argument("--points", type=Path, metavar="FILE", help="YAML of known points, and where they show")
        command.add_argument("--arena", type=_arena, metavar="LxW", help="the empty floor in metres (default: 3.2x3.2)")
        command.add_argument("--device", help="cpu, cuda or cuda:N (default: the fastest present)")
        if name != "fit":
            command.add_argument(
                "run", type=Path, metavar="RUN", help="a folder of `room fit` or ns-train, or splats as PLY or SPZ"
            )
            command.add_argument("--data", type=Path, metavar="PATH", help="where an ns-train run's data has moved to")
        return command

    fit = stage("fit", "pose photos and train a NeRF on them; the same command resumes an interrupted fit")
    fit.add_argument("source", type=Path, metavar="SOURCE", help="photos, a video, a transforms.json or a COLMAP model")
    fit.add_argument("--out", type=Path, metavar="DIR", required=True, help="a new folder")
    budget = fit.add_mutually_exclusive_group()
    budget.add_argument("--steps", type=STEPS, metavar="N", help="of training (default: 2,500)")
    options.add_minutes(budget, "of training")

    bake = stage("bake", "turn a NeRF or Gaussian splats into one small file that renders without nerfstudio")
    bake.add_argument("-o", "--output", type=Path, metavar="NAME.room", required=True)
    bake.add_argument("--description", default="", metavar="TEXT", help="for `rondo list`")
    bake.add_argument("--steps", type=STEPS, metavar="N", help="of gradient descent (default: 600)")

    check = stage("check", "show photo, NeRF and bake side by side on held-out views, and warn of faults")
    check.add_argument("--room", metavar="FILE", help="the bake of RUN (default: bake it now, and keep nothing)")
    check.add_argument("-o", "--output", type=Path, metavar="check.png", required=True)
    check.add_argument("--json", action="store_true", help="print the figures as one JSON object")


def run(args: Namespace) -> int:
    if args.device:
        from rondo_sim.backends import Compute

        args.device = Compute.choose(None, args.device).device
    {"fit": _fit, "bake": _bake, "check": _check}[args.stage](args)
    return 0


def _fit(args: Namespace) -> None:
    from rondo_calibration.room.alignment import Points
    from rondo_calibration.room.fit import Plan, fit
    from rondo_calibration.room.training import STEPS

    if args.source.suffix.lower() in (".ply", ".spz"):
        raise RondoError(f"{args.source} needs no fitting; give it to `rondo room bake`")
    by, steps = _aligner(args), None if args.minutes else args.steps or STEPS
    board, points = (None, by) if isinstance(by, Points) else (str(by), None)
    plan = Plan(board=board, points=points, arena=args.arena or ARENA, steps=steps, minutes=args.minutes)
    fit(args.source, args.out, plan, args.device)
    print(args.out)


def _bake(args: Namespace) -> None:
    outputs.check_outputs([(args.output, outputs.ROOM)], [args.run, args.points])
    field = _open(args)

    from rondo_calibration.room.bake import STEPS, bake

    bake(field, args.description, args.steps or STEPS, args.device).save(args.output)
    print(args.output)


def _check(args: Namespace) -> None:
    outputs.check_outputs([(args.output, outputs.ROOM_CHECK)], [args.room, args.points])
    field = _open(args)

    from rondo_calibration.room.bake import bake
    from rondo_calibration.room.check import check
    from rondo_calibration.room.sheet import write_sheet
    from rondo_sim.sensors.camera.room import Room

    result = check(field, Room.load(args.room) if args.room else bake(field, device=args.device), args.device)
    write_sheet(result, args.output)
    for warning in result.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    print(json.dumps(result.figures(), allow_nan=False) if args.json else f"{result.summary()}\n{args.output}")


def _open(args: Namespace) -> "Field":
    from rondo_calibration.room.fit import RECORD, load_fit
    from rondo_calibration.room.nerfstudio_run import load_run
    from rondo_calibration.room.splats.field import load_scan
    from rondo_calibration.room.splats.files import READERS

    if args.run.suffix.lower() in READERS and not args.run.is_dir():
        if args.data:
            raise RondoError("--data is for ns-train's runs, and a file of splats has none; leave it out")
        return load_scan(args.run, _aligner(args), args.arena or ARENA)
    if not (args.run / RECORD).exists():
        return load_run(args.run, args.data, _aligner(args), args.arena or ARENA)
    if args.board or args.points or args.data or args.arena:
        raise RondoError(
            f"{args.run} is aligned already; --board, --points, --arena and --data are for ns-train's runs"
        )
    return load_fit(args.run)


def _aligner(args: Namespace) -> "Board | Points":
    from rondo_calibration.boards import FLOOR_BOARD, Board
    from rondo_calibration.room.alignment import Points

    if args.points:
        return Points.read(args.points)
    board = Board.parse(args.board) if args.board else FLOOR_BOARD
    if board.kind != "charuco":
        raise RondoError("a chessboard looks the same when turned, so it cannot align a room; use a ChArUco board")
    return board


def _arena(text: str) -> tuple[float, float]:
    match = re.fullmatch(r"\s*(\d*\.?\d+)\s*[xX×]\s*(\d*\.?\d+)\s*", text)
    if not match or not all(0.3 <= float(side) <= 20 for side in match.groups()):
        raise ArgumentTypeError(f"should be a length and a width in metres from 0.3 to 20, such as 3x2.5, not {text}")
    return float(match[1]), float(match[2])
