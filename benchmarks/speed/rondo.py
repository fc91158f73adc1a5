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

from benchmarks.speed.tuning import cores
from rondo_launch.recipe import load_recipe
from rondo_policies.trainer import Trainer
from rondo_sim.backends import Compute

SMALL = ["training.network.embedding=8", "training.network.memory=16", "training.network.latent=8"]
"""BenchMARL's networks are their hidden layers alone. This shrinks what Rondo has in front of them."""


def training(planar: bool, small: bool, epochs: int, hidden: list[int], worlds: int) -> dict[str, Any]:
    """Agent samples a second. The evader is scripted, so only the pursuers count."""
    settings = [f"robot.planar={planar}", f"training.epochs={epochs}", f"training.network.hidden={hidden}"]
    settings += [f"training.worlds={worlds}", "training.steps=8", *(SMALL if small else ())]
    return {"rate": on_ranks(partial(rate, "pursuit", settings, iterations=3))}


def rate(recipe: str, settings: list[str], iterations: int) -> float:
    run = trainer(recipe, *settings)
    run.iterate(0.5)
    began, before = time.perf_counter(), run.samples
    for _ in range(iterations):
        run.iterate(0.5)
    return (run.samples - before) / (time.perf_counter() - began)


def trainer(name: str, *settings: str) -> Trainer:
    recipe = load_recipe(name, settings)
    return Trainer(recipe, recipe.training, 0, Compute(), Path(tempfile.gettempdir()))


def on_ranks(job: Callable[[], float]) -> float:
    """The first rank's result."""
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(cores(), get_context("spawn")) as pool:
        first, *_ = pool.map(partial(_as_rank, job, Path(folder) / "store", cores()), range(cores()))
    return first


def _as_rank(job: Callable[[], float], store: Path, count: int, rank: int) -> float:
    os.environ |= {"LOCAL_WORLD_SIZE": str(count), "GLOO_SOCKET_IFNAME": "lo"}
    torch.set_num_threads(1)
    distributed.init_process_group("gloo", store.as_uri(), rank=rank, world_size=count)
    result = job()
    distributed.destroy_process_group()
    return result
