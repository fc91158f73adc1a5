"""The shipped OP3 policies: as trained, at a quarter of the time step with stiff contacts, and on another model."""

import argparse
import json
import tempfile
from dataclasses import replace
from pathlib import Path

import mujoco
import torch

from benchmarks.support.restart import begin_again, scatter
from rondo_launch.matches.sides import side
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.common.arrays import uniform
from rondo_sim.env.environment import Environment
from rondo_sim.robots.loading import RobotChoice, load_robot
from rondo_sim.run.evaluation import evaluate
from rondo_sim.tasks.kick.task import AHEAD, ASIDE
from rondo_sim.world.state import Layout

CASES = {
    "walk": ("op3-walk", "op3-walk", "none"),
    "getup": ("op3-getup", "op3-getup", "none"),
    "kick": ("op3-kick", "op3-kick", "none"),
    "empty": ("op3-soccer", "op3-soccer", "none"),
    "empty-scattered": ("op3-soccer", "op3-soccer", "none"),
    "standing": ("op3-soccer", "op3-soccer", "none"),
    "match": ("op3-soccer", "op3-soccer", "scripted"),
    "vision-empty": ("op3-soccer-vision", "op3-soccer-vision", "none"),
    "vision-empty-scattered": ("op3-soccer-vision", "op3-soccer-vision", "none"),
    "vision-match": ("op3-soccer-vision", "op3-soccer-vision", "scripted"),
    "scripted-empty": ("op3-soccer", "scripted", "none"),
    "scripted-empty-scattered": ("op3-soccer", "scripted", "none"),
    "scripted-standing": ("op3-soccer", "scripted", "none"),
}
STANDING_SECONDS = 3
STIFF = 0.005
"""The contacts' time constant, in seconds: a quarter of the model's."""


def before_the_ball(env: Environment) -> None:
    """Begin again facing the goal, with the ball on the centre spot and before the feet, as it lies in `kick`."""

    def starts(worlds: int) -> Layout:
        layout, (ahead, aside) = env.task.reset(worlds), uniform(env.generator, 2, worlds)
        place = torch.complex(AHEAD[0] + ahead * (AHEAD[1] - AHEAD[0]), ASIDE * (2 * aside - 1))
        layout.position[:, 0] = -env.robot.drive.height * place - env.scenario.game.ball_radius
        return replace(layout, heading=torch.ones_like(layout.heading))

    begin_again(env, starts)


def fine(folder: Path) -> list[str]:
    robot = load_robot(RobotChoice(name="op3"))
    spec = mujoco.MjSpec.from_file(str(robot.model))
    for geom in spec.geoms:
        geom.solref = [STIFF, 1]
    (folder / "stiff.xml").write_text(spec.to_xml())
    return [f"robot.mjcf={folder / 'stiff.xml'}", f"robot.substeps={4 * robot.substeps}"]


def shapes(file: str, folder: Path) -> list[str]:
    """That model, with the shipped one's servos."""
    servo = mujoco.MjSpec.from_file(str(load_robot(RobotChoice(name="op3")).model)).actuators[0]
    spec = mujoco.MjSpec.from_file(file)
    spec.meshdir = str(Path(file).resolve().parent / spec.meshdir)
    for actuator in spec.actuators:
        actuator.gainprm, actuator.biasprm, actuator.forcerange = servo.gainprm, servo.biasprm, servo.forcerange
    (folder / "shapes.xml").write_text(spec.to_xml())
    return [f"robot.mjcf={folder / 'shapes.xml'}"]


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--physics", nargs="*", default=["trained", "fine"], help="trained, fine, or an MJCF file")
    parser.add_argument("--shapes", metavar="MJCF", help="also on this model, with the shipped one's servos")
    parser.add_argument("--episodes", type=int, default=200)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        known = {"trained": [], "fine": fine(Path(scratch))}
        if args.shapes:
            known["shapes"] = shapes(args.shapes, Path(scratch))
        for case in args.cases:
            name, policy, opponent = CASES[case]
            for physics in args.physics + ["shapes"] * bool(args.shapes):
                short = [f"game.seconds={STANDING_SECONDS}"] * case.endswith("standing")
                recipe = load_recipe(name, known.get(physics, [f"robot.mjcf={physics}"]) + short)
                prepare = {"scattered": scatter, "standing": before_the_ball}.get(case.rpartition("-")[2])
                scores = evaluate(recipe, side(policy), side(opponent), args.episodes, 0, Compute(), prepare=prepare)
                print(json.dumps({"case": case, "physics": physics, **scores.flat()}), flush=True)
