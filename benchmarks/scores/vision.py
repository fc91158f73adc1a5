"""A policy with a camera: in its rooms, beside its teacher, and in labs that MuJoCo's own renderer draws.

scripted, empty   its recipe's game, against the scripted side or into an empty goal
unseen            into an empty goal, having started with its back to the ball
teacher           the privileged teacher of the run, against scripted
itself            against its own file, which plays red
scattered         into an empty goal, with the robot and the ball anywhere, so that only the room tells the ends apart
evening-*         the same as lab-*, under dimmer and warmer lights from other sides
lab-*             the same as *, with an equal share of the episodes in the model of each synthetic lab

For a policy that never saw a room, train with `--set camera.rooms=[plain]` and name the run as --policy.
"""

import argparse
import json
import os
from dataclasses import replace
from functools import partial
from pathlib import Path

os.environ.setdefault("MUJOCO_GL", "egl")

import numpy as np
import torch

from benchmarks.support.mujoco_camera import MujocoCamera
from benchmarks.support.restart import begin_again, scatter
from rondo_calibration.labs import LABS
from rondo_launch.matches.sides import side
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.algorithms.teacher_student import TeacherStudent
from rondo_policies.envs.team_env import PRIVILEGED
from rondo_policies.perception.landmarks import UNCERTAINTY
from rondo_policies.policy.checkpoint import Checkpoint
from rondo_policies.policy.trained import Trained, recipe_of
from rondo_policies.policy.view import TeamView
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.run.evaluation import evaluate

CASES = ["scripted", "empty", "unseen", "teacher", "lab-scripted", "lab-empty"]
CASES += ["itself", "scattered", "evening-scripted", "evening-empty"]


def turn_away(env: Environment) -> None:
    """Begin again, with the ball at least 90° off the camera's axis."""

    def starts(worlds: int):
        layout = env.task.reset(worlds)
        facing = ((layout.position[:, -1:] - layout.position) * layout.heading.conj()).real > 0
        return replace(layout, heading=torch.where(facing, -layout.heading, layout.heading))

    begin_again(env, starts)


def in_lab(lab: str, evening: bool, env: Environment) -> None:
    env.cameras.renderer = MujocoCamera(env, lab, evening)


class Teacher:
    """Plays as in the worlds of training that are not rendered, but without exploration."""

    def __init__(self, run: Path) -> None:
        self._trained = trained = Trained.load(run)
        self.path, self.spec = trained.path, trained.spec

    def player(self, env: Environment, team: int) -> "Teacher":
        policy, settings = self._trained.policy, recipe_of(self.spec.provenance, self.path)[1]
        self._view = TeamView(env, team, policy, self)
        self._model = TeacherStudent(policy.students[0], self._view.privileged().shape[1], settings)
        self._model.load_state_dict(Checkpoint.load(self.path).trainer["camps"][0]["learners"][0]["actor_state_dict"])
        return self

    def look(self, readings, truth, motion, keep):
        return readings | {UNCERTAINTY: torch.zeros(len(keep), 2 * len(self._trained.policy.eyes.landmarks.names))}

    def act(self) -> torch.Tensor:
        self._view.observe()
        parts = self._view.parts | {PRIVILEGED: self._view.privileged()}
        self._model({name: values[None] for name, values in parts.items()}, torch.zeros(0))
        return self._view.commands(self._model.distribution.mean[0])


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe")
    parser.add_argument("--policy", help="default: the recipe's shipped one; `teacher` needs a run folder")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=["scripted"])
    parser.add_argument("--episodes", type=int, default=500)
    parser.add_argument("--set", action="append", default=[], help="such as camera.rooms=[plain]")
    args = parser.parse_args()
    recipe = load_recipe(args.recipe, args.set)
    for case in args.cases:
        policy = Teacher(Path(args.policy)) if case == "teacher" else side(args.policy or args.recipe)
        opponent = (
            "none" if case.endswith(("empty", "unseen", "scattered")) else policy if case == "itself" else "scripted"
        )
        stages = [{"unseen": turn_away, "scattered": scatter}.get(case)]
        if case.startswith(("lab-", "evening-")):
            stages = [partial(in_lab, lab, case.startswith("evening-")) for lab in LABS]
        runs = [
            evaluate(recipe, policy, opponent, args.episodes // len(stages), seed, Compute(), prepare=stage)
            for seed, stage in enumerate(stages)
        ]
        won, lost, seconds = np.mean([(run.win_rate, run.loss_rate, run.mean_seconds) for run in runs], 0).round(3)
        figures = {"case": case, "won": won, "lost": lost, "seconds": seconds, "each": [run.win_rate for run in runs]}
        print(json.dumps(figures), flush=True)
