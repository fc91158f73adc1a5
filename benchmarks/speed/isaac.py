"""Isaac Lab's stepping rate on wheeled pursuit, through the `isaac` backend, with no game and no learning.

Alone: `python -m benchmarks.speed.worker isaac.rate '{"worlds": [256, 1024]}'`.
"""

import time

import torch

from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment

WARM_UP = 2


def rate(worlds: list[int], steps: int = 10) -> dict[str, float]:
    """The most world steps a second, over these numbers of worlds. Starting up is not counted."""
    best, count = max((_rate(count, steps), count) for count in worlds)
    return {"rate": best, "worlds": count}


def _rate(worlds: int, steps: int) -> float:
    simulation = Environment(load_recipe("pursuit"), worlds, 0, Compute.choose("isaac", "cpu")).simulation
    chance = torch.rand(worlds, len(simulation.scene.names), 2, generator=simulation.generator)
    commands, times = (2 * chance - 1) * torch.tensor(simulation.robot.drive.top_twist), []
    for _ in range(WARM_UP + steps):
        began = time.perf_counter()
        simulation.step(commands)
        times.append(time.perf_counter() - began)
    return worlds * steps / sum(times[WARM_UP:])
