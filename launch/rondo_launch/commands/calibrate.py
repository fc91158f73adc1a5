"""`rondo calibrate`: measure a robot's dynamics or its camera, and print the board for that."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rondo_core.errors import RondoError
from rondo_launch import outputs
from rondo_launch.commands import options

if TYPE_CHECKING:
    from rondo_core.log.reader import MatchLog

HELP = "fit the simulator to logs, measure a camera's lens or its colours, or print a board"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    subjects = parser.add_subparsers(dest="subject", metavar="SUBJECT", required=True)

    def subject(name: str, description: str) -> argparse.ArgumentParser:
        return subjects.add_parser(name, help=description, description=description, allow_abbrev=False)

    spec = "chessboard:9x6:0.025 (inner corners, metres) or charuco:5x7:0.04[:MARKER[:DICTIONARY]] (squares, metres)"
    board = subject("board", "write a board as a PDF, true to scale")
    board.add_argument("--board", metavar="SPEC", help=f"{spec}; by default the floor board that aligns a room")
    board.add_argument(
        "--paper", type=str.lower, help="a4 to a0, letter, legal or tabloid; by default the least A size"
    )
    board.add_argument("-o", "--out", type=Path, required=True, metavar="FILE", help="the PDF to write")

    camera = subject("camera", "fit a lens to photos of a board, and write ROS camera_info")
    camera.add_argument("--board", required=True, metavar="SPEC", help=spec)
    camera.add_argument("--model", choices=("pinhole", "fisheye"), help="by default that of --guess, or else pinhole")
    camera.add_argument("--guess", type=Path, metavar="FILE", help="camera_info to start from")
    camera.add_argument("--name", default="camera", help="the camera_name to write, which ROS drivers check")

    colour = subject("colour", "fit the colours of a robot's camera to a room's, from frames taken in the arena")
    colour.add_argument("--room", required=True, help="a room file, or the name of a shipped room")
    colour.add_argument("--robot", default="turtlebot3", help="whose camera the next three default to")
    colour.add_argument("--camera", type=Path, metavar="FILE", help="the camera's camera_info")
    colour.add_argument("--height", type=float, metavar="METRES", help="of the camera above the floor")
    colour.add_argument("--pitch", type=float, metavar="RADIANS", help="of the camera, downwards")

    dynamics = subject("dynamics", "fit the simulator's delays, motors, wheels and ball to logs")
    dynamics.add_argument("logs", nargs="+", type=Path, metavar="LOG", help="a log or a bag, of the routine or a match")
    dynamics.add_argument("--report", type=Path, metavar="FILE", help="write the gap report, an HTML page")
    dynamics.add_argument(
        "--robot", action="append", default=[], metavar="NAME", help="a robot to fit; by default the policy's team"
    )
    dynamics.add_argument(
        "--hold", action="append", default=[], metavar="PARAMETER", help="leave one as it is, such as wheel_radius"
    )
    dynamics.add_argument("--mjcf", metavar="FILE", help="the model to fit, if recipes name one as robot.mjcf")
    dynamics.add_argument("--spec", metavar="FILE", help="the spec of a robot of your own")
    options.add_bag_arguments(dynamics)

    for fit in (camera, colour):
        fit.add_argument("images", nargs="+", type=Path, metavar="IMAGES", help="image files, or folders of them")
    for fit in (camera, colour, dynamics):
        fit.add_argument("-o", "--out", type=Path, required=True, metavar="FILE", help="the YAML file to write")
        fit.add_argument("--json", action="store_true", help="print the figures as one JSON object")


def run(args: argparse.Namespace) -> int:
    {"board": _board, "camera": _camera, "colour": _colour, "dynamics": _dynamics}[args.subject](args)
    return 0


def _board(args: argparse.Namespace) -> None:
    from rondo_calibration.boards import FLOOR_BOARD, Board
    from rondo_calibration.printout import write_printout

    outputs.check_outputs([(args.out, outputs.BOARD)])
    board = FLOOR_BOARD if args.board is None else Board.parse(args.board)
    paper = write_printout(args.out, board, args.paper)
    print(f"Wrote {args.out}: {board}. Print it on {paper} at 100%, and measure its ruler.", file=sys.stderr)


def _camera(args: argparse.Namespace) -> None:
    from rondo_calibration.boards import Board
    from rondo_calibration.camera import calibrate_camera
    from rondo_calibration.images import list_images
    from rondo_core.lens import read_camera_info, write_camera_info

    outputs.check_outputs([(args.out, outputs.CAMERA_INFO)], [args.guess])
    board, guess = Board.parse(args.board), read_camera_info(args.guess) if args.guess else None
    fisheye = args.model == "fisheye" if args.model else guess is not None and guess.model == "equidistant"
    calibration = calibrate_camera(list_images(args.images), board, fisheye, guess)
    write_camera_info(args.out, calibration.fit.lens, args.name)
    _report(args, calibration.figures(), calibration.describe())


def _colour(args: argparse.Namespace) -> None:
    outputs.check_outputs([(args.out, outputs.COLOUR_FIT)], [args.camera, args.robot, args.room])

    from rondo_calibration.colour import calibrate_colour
    from rondo_calibration.images import list_images
    from rondo_core.camera import Camera
    from rondo_core.lens import read_camera_info
    from rondo_core.settings import validate, write_yaml
    from rondo_sim.robots.loading import RobotChoice, load_robot
    from rondo_sim.sensors.camera.room import Room

    robot = load_robot(RobotChoice(name=args.robot))
    standing = (0, 0, robot.drive.height + robot.camera.position[2]) if robot.camera else None
    given = {
        "lens": read_camera_info(args.camera) if args.camera else None,
        "position": standing if args.height is None else (0, 0, args.height),
        "pitch": args.pitch,
    }
    values = dict(robot.camera or {}) | {key: value for key, value in given.items() if value is not None}
    camera = validate(Camera, values, "the camera")
    calibration = calibrate_colour(list_images(args.images), Room.load(args.room), camera)
    write_yaml(args.out, calibration.fit.model_copy(update={"room": Path(args.room).stem}))
    _report(args, calibration.figures(), calibration.describe())


def _dynamics(args: argparse.Namespace) -> None:
    inputs = [*args.logs, args.roster, args.profile, args.spec, args.mjcf]
    outputs.check_outputs([(args.out, outputs.DYNAMICS), (args.report, outputs.REPORT)], inputs)

    from rondo_core.log.reader import read_log
    from rondo_core.settings import write_yaml
    from rondo_replay.report.summary import printable

    translator, paths = options.bag_translator(args), {path.resolve(): path for path in args.logs}.values()
    logs = [read_log(path, translator, pixels=False) for path in paths]
    damage = [printable(notice) for log in logs for notice in _damage(log)]

    from rondo_calibration.dynamics.calibration import calibrate_dynamics
    from rondo_calibration.dynamics.report import write_report

    try:
        calibration = calibrate_dynamics(logs, args.robot, args.hold, args.mjcf, args.spec)
    except RondoError as error:
        raise RondoError(printable("; ".join([str(error), *damage]))) from None
    calibration.warnings[:0] = damage
    write_yaml(args.out, calibration.dynamics, compact=True)
    if args.report:
        write_report(calibration, [path.name for path in paths], args.report)
    _report(args, calibration.figures(), calibration.describe())


def _damage(log: "MatchLog") -> list[str]:
    """What `rondo replay` would say of it, timed from its first command as the gap report is."""
    from rondo_calibration.dynamics.records import first_step
    from rondo_replay.match.clocks import Clock
    from rondo_replay.match.sources import Source

    start = first_step(log)
    losses = [loss.mapped(lambda time: time - start) for loss in log.losses]
    jumps = [(time - start, size) for time, size in log.jumps]
    return Source(log.path, Clock(), log.offsets, losses, jumps).warnings() + [f"{log.path} {n}" for n in log.notes]


def _report(args: argparse.Namespace, figures: dict[str, Any], description: str) -> None:
    print(json.dumps(figures, allow_nan=False) if args.json else description, flush=True)
    for warning in figures["warnings"]:
        print(f"warning: {warning}", file=sys.stderr)
    print(f"Wrote {args.out}", file=sys.stderr)
