"""Rondo's environments, stepped without learning."""

from functools import partial
from typing import Any

import torch

from benchmarks.speed.tuning import calls_per_second, fastest
from benchmarks.step_rate import rates
from rondo_core.rules import BLUE, RED
from rondo_launch.recipe import Recipe, load_recipe
from rondo_policies.heap import keep_freed_memory
from rondo_sim.backends import Compute
from rondo_sim.environment import Environment
from rondo_sim.players.lineup import field


def beside_bare(recipe: str, worlds: int, steps: int) -> dict[str, float]:
    _as_in_a_rollout()
    return rates(load_recipe(recipe), worlds, steps)


def pursuit(planar: bool, worlds: list[int]) -> dict[str, Any]:
    _as_in_a_rollout()
    recipe = load_recipe("pursuit", [f"robot.planar={planar}"])
    return fastest(partial(_rate, recipe), ({"worlds": each} for each in worlds))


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
def _rate(recipe: Recipe, worlds: int) -> float:
    """World steps a second. As in VMAS, every robot drives at random, and is given its readings and its reward."""
    env = Environment(recipe, worlds, 0, Compute())
    players = [field("random", env, team) for team in (BLUE, RED)]

    def step() -> None:
        env.step(*(player.act() for player in players))
        env.readings(BLUE), env.readings(RED)

    return worlds * calls_per_second(step, warm_up=5)


def _as_in_a_rollout() -> None:
    torch.set_num_threads(1)
    keep_freed_memory()
