"""Rondo's training rates, in one process and with a rank on each core, as `rondo train` forks them."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.speed.tuning import cores, fastest
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.common import ranks
from rondo_policies.training.trainer import Trainer
from rondo_sim.backends import Compute

PLAIN = ["training.scheme=student-only", *(f"training.network.{key}=8" for key in ("embedding", "memory", "latent"))]
"""BenchMARL's networks are their hidden layers alone. This shrinks what Rondo has in front of them, and its teacher."""
Rates = dict[str, float]


def training(planar: bool, epochs: int, hidden: list[int]) -> dict[str, Any]:
    """Agent samples a second. The evader is scripted, so only the pursuers count."""
    settings = [f"robot.planar={planar}", f"training.epochs={epochs}", f"training.network.hidden={hidden}", *PLAIN]
    tried = [
        {"worlds": worlds, "mixed": mixed}
        for worlds in (4096, 8192, 16_384)[: 1 + 2 * planar]
        for mixed in (False, True)
    ]
    return on_ranks(partial(fastest, partial(_rate, settings, "planar" if planar else "mujoco"), tried))


def _rate(settings: list[str], backend: str, worlds: int, mixed: bool) -> float:
    own = [f"training.worlds={worlds}", f"training.mixed_precision={mixed}", "training.minibatches=2"]
    return rates("pursuit", [*settings, *own], iterations=3, backend=backend)["whole"]


def shipped(backend: str, worlds: int) -> Rates:
    """Of `pursuit` as it is shipped, but for its worlds."""
    return on_ranks(partial(rates, "pursuit", [f"training.worlds={worlds}"], 16_384 // worlds, backend))


def rates(recipe: str, settings: list[str], iterations: int, backend: str = "mujoco") -> Rates:
    """Samples a second through the `whole` of training, and through the `update` alone."""
    run, updating = trainer(recipe, *settings, backend=backend), []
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


def trainer(name: str, *settings: str, backend: str = "mujoco") -> Trainer:
    recipe = load_recipe(name, settings)
    return Trainer(recipe, recipe.training, 0, Compute(backend), Path(tempfile.gettempdir()))


def on_ranks(job: Callable[[], Rates]) -> Rates:
    """The first rank's result."""
    with ranks.on_this_machine(cores()):
        return job()
