"""`rondo robot new`: from a vendor's model to a spec."""

import json
import math
import shlex
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rondo_core.errors import RondoError
from rondo_launch import outputs

HELP = "write a robot's spec from its MJCF, URDF or xacro file"
KINDS = ("differential", "omni", "legs", "drone")
TIME_STEPS = 4
"""So many are tried, each shorter than the last, until one holds."""


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    new = actions.add_parser("new", help=HELP, description=HELP, allow_abbrev=False)
    new.add_argument("model", type=Path, metavar="MODEL", help="as its vendor ships it; xacro runs what the file says")
    new.add_argument("-o", "--output", type=Path, required=True, metavar="SPEC", help="the YAML file to write")
    new.add_argument("--name", help="by which policies and profiles know it (default: from SPEC)")
    new.add_argument(
        "--hold",
        type=_held,
        action="append",
        default=[],
        metavar="JOINT[=ANGLE]",
        help="hold a joint still, in radians or else as it stands; JOINT may be a pattern, such as '*wrist*'",
    )
    new.add_argument("--drive", choices=KINDS, help="its kind (default: what the model shows)")
    new.add_argument("--arg", type=_argument, action="append", default=[], metavar="NAME=VALUE", help="for xacro")
    new.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: Namespace) -> int:
    """1 if `rondo check` finds anything in the spec, which is written all the same."""
    from rondo_core.atomic import write_text
    from rondo_launch.robot_check import check_robot
    from rondo_launch.robot_new import spec_text
    from rondo_replay.report.summary import printable
    from rondo_sim.robots.loading import RobotChoice, load_robot
    from rondo_sim.robots.models.drivable import at_rest, drivable

    values, guesses = _guess(args)
    for _ in range(TIME_STEPS):
        write_text(args.output, spec_text(values, guesses))
        robot = load_robot(RobotChoice(name=str(args.output)))
        model, data = at_rest(drivable(robot), robot)
        findings = check_robot(robot, model, data, None, None)
        if not any(each.check == "time step" for each in findings):
            break
        values["substeps"] = math.ceil(1.5 * robot.substeps)
    kind, mass = values["drive"]["kind"], round(float(model.body_mass.sum()), 4)
    if args.json:
        report = {"robot": robot.name, "spec": str(args.output), "model": str(robot.model), "kind": kind, "mass": mass}
        report |= {"joints": robot.drive.names, "guesses": guesses, "passed": not findings}
        print(json.dumps(report | {"findings": [asdict(each) for each in findings]}))
    else:
        print(f"{robot.name}: {kind}, {mass:g} kg, {model.nu} actuators, physics at {1e3 * robot.timestep:.3g} ms")
        for guess in guesses:
            print(f"  - {printable(guess)}")
        for each in findings:
            print(f"  no  {each.check:<12}{printable(each.message)}")
    command = shlex.join(["rondo", "check", str(args.output)])
    print(
        f"Wrote {args.output}. `{command}` {'finds the above' if findings else 'passes'}, and draws it.",
        file=sys.stderr,
    )
    return int(bool(findings))


def _guess(args: Namespace) -> tuple[dict[str, Any], list[str]]:
    """The spec's values, and what was guessed. If there are any, a xacro file's expansion is written."""
    from rondo_core.atomic import replacing
    from rondo_launch.robot_new import EXPANSION, SPEC, relative, robot_name, urdf_text
    from rondo_sim.robots.files.macros import expand, has_macros
    from rondo_sim.robots.model_file import read_bytes
    from rondo_sim.run.guessing.robot import guess_robot

    text, notes, folder = read_bytes(args.model), list[str](), args.output.parent
    expansion = args.output.with_suffix(".urdf") if args.output.name and has_macros(text) else None
    if expansion and expansion.resolve() == args.model.resolve():
        expansion = args.output.with_suffix(".expanded.urdf")
    outputs.check_outputs([(args.output, SPEC), (expansion, EXPANSION)], [args.model])
    if args.arg and not expansion:
        raise RondoError(f"--arg is for xacro, and {args.model} has no macros; leave it out")
    with ExitStack() as stack:
        source = stack.enter_context(replacing(expansion)) if expansion else args.model
        if expansion:
            source.write_text(urdf_text(expand(args.model, text, dict(args.arg), notes), args.model, folder), "utf-8")
            notes.append(f"its macros are expanded into {expansion.name}; after an edit to them, run this again")
        try:
            values, guesses = guess_robot(
                source, args.name or robot_name(args.output, args.model), dict(args.hold), args.drive
            )
        except RondoError as error:
            message = str(error).replace(str(source), str(args.model))
            raise RondoError(message if str(args.model) in message else f"{args.model}: {message}") from None
    values["model"] = relative(expansion or args.model, folder)
    return values, notes + guesses


def _held(text: str) -> tuple[str, float | None]:
    name, given, angle = text.partition("=")
    try:
        if not given or math.isfinite(float(angle)):
            return name, float(angle) if given else None
    except ValueError:
        pass
    raise ArgumentTypeError(f"'{angle}' should be an angle in radians")


def _argument(text: str) -> tuple[str, str]:
    name, given, value = text.partition("=")
    if not given:
        raise ArgumentTypeError(f"'{text}' should be NAME=VALUE")
    return name.removesuffix(":"), value
