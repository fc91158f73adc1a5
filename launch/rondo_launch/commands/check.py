import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from rondo_core.errors import RondoError
from rondo_launch import outputs

HELP = "find what in a robot's model would break training or transfer, and draw it"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("robot", metavar="ROBOT", help="a robot's spec, a YAML file; or a name from `rondo list`")
    parser.add_argument("--profile", help="its hardware profile (default: the shipped one of its name, if any)")
    parser.add_argument("--embodiment", metavar="FILE.py:CLASS", help="your own, which drives its actuators")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="the picture (default: NAME-check.png)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: Namespace) -> int:
    """1 if anything is found."""
    from rondo_core.code_names import anchored_code, names_code
    from rondo_launch.robot_check import CHECKS, check_robot
    from rondo_replay.report.summary import printable
    from rondo_replay.video.portrait import write_portrait
    from rondo_ros.config.deployment import PROFILES, locate_profile
    from rondo_sim.common.custom_code import adopt_code
    from rondo_sim.robots.loading import RobotChoice, load_robot
    from rondo_sim.robots.models.drivable import at_rest, drivable

    robot = load_robot(RobotChoice(name=args.robot))
    name = args.profile or (robot.name if (PROFILES / f"{robot.name}.yaml").exists() else None)
    profile, picture = locate_profile(name, Path()) if name else None, args.output or Path(f"{robot.name}-check.png")
    outputs.check_outputs([(picture, outputs.PORTRAIT)], [args.robot, profile])
    if args.embodiment and not names_code(args.embodiment):
        raise RondoError(f"--embodiment: should be file.py:Class or package.module:Class, not '{args.embodiment}'")
    if embodiment := args.embodiment and anchored_code(args.embodiment, Path()):
        adopt_code(embodiment, "--embodiment")
    elif robot.embodiment == "vehicle":
        raise RondoError(f"{robot.name} leaves its actuators to a Vehicle of yours; name it with --embodiment")
    model, data = at_rest(drivable(robot), robot)
    findings = check_robot(robot, model, data, profile, embodiment)
    write_portrait(model, data, {body for each in findings for body in each.bodies}, picture)
    mass, checks = round(float(model.body_mass.sum()), 4), [each for each in CHECKS if profile or each != "profile"]
    if args.json:
        report = {"robot": robot.name, "mass": mass, "passed": not findings, "checks": checks, "picture": str(picture)}
        print(json.dumps(report | {"findings": [asdict(each) for each in findings]}))
    else:
        print(f"{robot.name}: {mass:g} kg, {model.nu} actuators, physics at {1e3 * robot.timestep:.3g} ms")
        for check in checks:
            lines = [f"  no  {check:<12}{printable(each.message)}" for each in findings if each.check == check]
            print(*lines or [f"  ok  {check}"], sep="\n")
    print(
        f"Drew {picture}." + " No hardware profile was checked; name one with --profile." * (not profile),
        file=sys.stderr,
    )
    return int(bool(findings))
