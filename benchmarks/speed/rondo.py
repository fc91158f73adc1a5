"""Rondo's training rates, in one process and with a rank on each core, as `torchrun` starts them."""

import os
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import torch
from torch import distributed

from benchmarks.speed.tuning import cores, fastest
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.training.trainer import Trainer
from rondo_sim.backends import Compute

PLAIN = ["training.scheme=student-only", *(f"training.network.{key}=8" for key in ("embedding", "memory", "latent"))]
"""BenchMARL's networks are their hidden layers alone. This shrinks what Rondo has in front of them, and its teacher."""
Rates = dict[str, float]


def training(planar: bool, epochs: int, hidden: list[int]) -> dict[str, Any]:
    """Agent samples a second. The evader is scripted, so only the pursuers count."""
    settings = [f"robot.planar={planar}", f"training.epochs={epochs}", f"training.network.hidden={hidden}", *PLAIN]
    return on_ranks(partial(fastest, partial(_rate, settings), [{"worlds": 4096}, {"worlds": 8192}][: 1 + planar]))


def _rate(settings: list[str], worlds: int) -> float:
    return rates("pursuit", [*settings, f"training.worlds={worlds}", "training.steps=8"], iterations=3)["whole"]


def rates(recipe: str, settings: list[str], iterations: int) -> Rates:
    """Samples a second through the `whole` of training, and through the `update` alone."""
    run, updating = trainer(recipe, *settings), []
    run.iterate(0.5)
    learn = run.runners[0].learn

    def timed_learn(spent: float) -> dict[str, float]:
        updating.append(timed(partial(learn, spent)))
        return {}

    run.runners[0].learn, before = timed_learn, run.samples
    seconds = sum(timed(partial(run.iterate, 0.5)) for _ in range(iterations))
    return {"whole": (run.samples - before) / seconds, "update": (run.samples - before) / sum(updating)}


def timed(job: Callable[[], object]) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def trainer(name: str, *settings: str) -> Trainer:
    recipe = load_recipe(name, settings)
    return Trainer(recipe, recipe.training, 0, Compute(), Path(tempfile.gettempdir()))


def on_ranks(job: Callable[[], Rates]) -> Rates:
    """The first rank's result."""
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(cores(), get_context("spawn")) as pool:
        first, *_ = pool.map(partial(_as_rank, job, Path(folder) / "store", cores()), range(cores()))
    return first


def _as_rank(job: Callable[[], Rates], store: Path, count: int, rank: int) -> Rates:
    os.environ |= {"LOCAL_WORLD_SIZE": str(count), "GLOO_SOCKET_IFNAME": "lo"}
    torch.set_num_threads(1)
    distributed.init_process_group("gloo", store.as_uri(), rank=rank, world_size=count)
    result = job()
    distributed.destroy_process_group()
    return result
