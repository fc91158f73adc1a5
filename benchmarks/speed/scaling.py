"""The time and memory of a training iteration, for one number of worlds."""

import resource
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.training.trainer import Trainer
from rondo_sim.backends import Compute

MB = 1e6


def iteration(worlds: int, iterations: int) -> dict[str, float]:
    """`added_mb` is the peak less what the process holds after training two worlds, which libraries account for."""
    _seconds(2, 1)
    fixed = psutil.Process().memory_info().rss
    seconds = _seconds(worlds, iterations)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return {"seconds": seconds, "peak_mb": peak / MB, "added_mb": (peak - fixed) / MB}


def _seconds(worlds: int, iterations: int) -> float:
    recipe, times = load_recipe("pursuit", [f"training.worlds={worlds}"]), []
    with TemporaryDirectory() as folder:
        trainer = Trainer(recipe, recipe.training, 0, Compute("planar"), Path(folder))
        trainer.iterate(0.0)
        for _ in range(iterations):
            began = time.perf_counter()
            trainer.iterate(0.0)
            times.append(time.perf_counter() - began)
    return statistics.fmean(times)
