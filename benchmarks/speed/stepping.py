"""Rondo's environments, stepped without learning."""

import time
from functools import partial
from typing import Any

import psutil
import torch

from benchmarks.speed.tuning import calls_per_second, cores, fastest
from rondo_assets import shipped_policies
from rondo_core.policy_file import PolicyFile
from rondo_core.rules import BLUE, RED
from rondo_launch.recipes.recipe import Recipe, load_recipe
from rondo_policies.common import ranks
from rondo_policies.common.heap import keep_freed_memory
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.players.lineup import field

WARM_UP = 50


@torch.inference_mode()
def beside_bare(recipe: str, worlds: int, steps: int, one_core: bool = False) -> dict[str, float]:
    """World steps a second, with the shipped policy's commands.

    A whole step is all that a trainer asks of the environment: physics, pushes, resets, sensors, rules, rewards, any
    scripted opponent, and the team's readings, sensed and true. Bare physics is timed on the same batch, from the same
    states and controls, in turn with it.
    """
    _as_in_a_rollout()
    if one_core:
        psutil.Process().cpu_affinity(psutil.Process().cpu_affinity()[:1])
    env = Environment(load_recipe(recipe), worlds, 0, Compute())
    team, opponent = field(PolicyFile(shipped_policies()[recipe]), env, BLUE), field("scripted", env, RED)
    batch, whole, bare = env.simulation.backend.batch, [], []
    for _ in range(WARM_UP + steps):
        commands, before = team.act(), batch.state.copy()
        start = time.perf_counter()
        env.step(commands, opponent.act())
        env.readings(BLUE), env.truth(BLUE)
        whole.append(time.perf_counter() - start)

        after, controls = batch.state.copy(), batch.ctrl.copy()
        batch.state[:], batch.ctrl[:] = before, controls
        start = time.perf_counter()
        batch.step(nstep=env.robot.substeps)
        bare.append(time.perf_counter() - start)
        batch.state[:] = after
    return {name: worlds * steps / sum(times[WARM_UP:]) for name, times in (("whole", whole), ("bare", bare))}


def pursuit(backend: str, planar: bool, worlds: list[int]) -> dict[str, Any]:
    """With the worlds shared out over a process on each core, as in training."""
    _as_in_a_rollout()
    recipe = load_recipe("pursuit", [f"robot.planar={planar}"])
    with ranks.on_this_machine(cores()):
        return fastest(partial(_rate, recipe, backend), ({"worlds": each} for each in worlds))


def isaac(worlds: list[int]) -> dict[str, Any]:
    return fastest(_isaac_rate, ({"worlds": each} for each in worlds))


@torch.inference_mode()
def _isaac_rate(worlds: int) -> float:
    """The same scene on wheels in Isaac Lab: its physics alone, with no readings, rules or resets."""
    env = Environment(load_recipe("pursuit"), worlds, 0, Compute.choose("isaac", "cpu"))
    players = [field("random", env, team) for team in (BLUE, RED)]

    def step() -> None:
        env.simulation.step(torch.cat([player.act() for player in players], 1))

    return worlds * calls_per_second(step, warm_up=2)


@torch.inference_mode()
def _rate(recipe: Recipe, backend: str, worlds: int) -> float:
    """World steps a second. As in VMAS, every robot drives at random, and is given its readings and its reward."""
    env = Environment(recipe, ranks.share(worlds), ranks.index(), Compute(backend))
    players = [field("random", env, team) for team in (BLUE, RED)]

    def step() -> None:
        env.step(*(player.act() for player in players))
        env.readings(BLUE), env.readings(RED)

    ranks.wait()
    return sum(ranks.gathered(env.worlds * calls_per_second(step, warm_up=5)))


def _as_in_a_rollout() -> None:
    torch.set_num_threads(1)
    keep_freed_memory()
