"""Whole iterations on the `warp` backend."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch

from benchmarks.gpu.bench import Bench, Skipped, gap
from rondo_launch.cli import main
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.algorithms.team_ppo import TeamPPO
from rondo_policies.envs.team_env import TeamEnv
from rondo_policies.training.trainer import Trainer

UNTIL_REPLAYED, TIMED = 20, 8
"""Iterations. A warm start settles for the first dozen, and is then recorded anew."""


def rollout(bench: Bench, name: str) -> str:
    """The first iteration compiles and captures, the second may not wait for the device, and the third is timed."""
    recipe = load_recipe(name, [f"training.worlds={bench.worlds}"])
    trainer = Trainer(recipe, recipe.training, 0, bench.warp(), Path())
    trainer.iterate(0.0)
    with _never_waiting(bench, trainer.runners[0].env, recipe.training.steps):
        curves = trainer.iterate(0.0)
    losses = {curve: value for curve, value in curves.items() if curve.startswith("loss/")}
    assert losses and all(map(math.isfinite, losses.values())), f"the losses are {losses}"
    before, seconds = trainer.samples, bench.seconds(lambda: trainer.iterate(0.0))
    watched = "no synchronisation" if bench.on_gpu else "a CPU has no synchronisation to watch"
    return f"{watched}; {(trainer.samples - before) / seconds:,.0f} samples/s"


def captured(bench: Bench, name: str, backend: str = "warp") -> str:
    """The same run with `training.capture` and without. The device's sums have no fixed order, so they drift apart."""
    if not bench.on_gpu:
        raise Skipped("a CPU has no graphs; `make test` replays the same operations on one")
    compute, rates, rewards = replace(bench.warp(), backend=backend), [], []
    for capture in (False, True):
        recipe = load_recipe(name, [f"training.worlds={bench.worlds}", f"training.capture={capture}"])
        trainer = Trainer(recipe, recipe.training, 0, compute, Path())
        rewards.append(torch.tensor([trainer.iterate(0.5)["play/reward"] for _ in range(UNTIL_REPLAYED)]))
        before, seconds = trainer.samples, bench.seconds(partial(trainer.iterate, 0.5), TIMED)
        rates.append((trainer.samples - before) / TIMED / seconds)
    runner = trainer.runners[0]
    assert isinstance(runner.algorithm, TeamPPO)
    replays = runner.rollout.replays, runner.algorithm.learners[0].descent.replays
    assert min(replays) >= TIMED, f"only {replays[0]} rollouts and {replays[1]} updates were replayed"
    gap(rewards[1], rewards[0], 0.2 * float(rewards[0].abs().max()), "the mean rewards")
    return f"{rates[1]:,.0f} samples/s, and {rates[0]:,.0f} without capture"


def command(bench: Bench) -> str:
    """`rondo train`, resumed once, and `rondo eval` of the file that it leaves."""
    compute, samples = bench.warp(), 100 * bench.worlds
    where = ["--backend", compute.backend, "--device", compute.device]
    train = ["train", "pursuit", "--out", "run", *where, "--set", f"training.worlds={bench.worlds}"]
    for arguments in (
        [*train, "--set", f"training.samples={samples}"],
        [*train, "--set", f"training.samples={2 * samples}", "--resume"],
        ["eval", "pursuit", "--policy", "run", "--episodes", "4", "--set", "game.seconds=2", *where],
    ):
        assert main(arguments) == 0, f"`rondo {' '.join(arguments)}` failed"
    return "trained, resumed, exported and scored"


@contextmanager
def _never_waiting(bench: Bench, env: TeamEnv, steps: int) -> Iterator[None]:
    """From the start of a rollout's first step to the end of its last, which takes in the policy between them."""
    step, taken = env.step, 0
    watch = torch.cuda.set_sync_debug_mode if bench.on_gpu else lambda mode: None

    def watched(actions: torch.Tensor) -> Any:
        nonlocal taken
        watch("error")
        result, taken = step(actions), taken + 1
        if taken == steps:
            watch("default")
        return result

    with patch.object(env, "step", watched):
        yield
    assert taken == steps, f"{taken} of {steps} steps were watched"
