"""The cost of a control step of `pursuit-swarm`: senses, the exported policy, the scripted evaders and the physics."""

import argparse
import json
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import torch

from rondo_core.rules import BLUE, RED
from rondo_launch.matches.sides import side
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.players.lineup import field


@torch.inference_mode()
def measure(size: int, policy: str, steps: int, backend: str) -> dict[str, float]:
    """With that many a side."""
    began = time.perf_counter()
    env = Environment(load_recipe("pursuit-swarm", [f"teams=[{size},{size}]"]), 1, 0, Compute(backend), rewarded=False)
    blue, red = field(side(policy), env, BLUE), field("scripted", env, RED)
    marks = np.zeros((steps, 4))
    for mark in marks:
        mark[0] = time.perf_counter()
        pursuers, mark[1] = blue.act(), time.perf_counter()
        evaders, mark[2] = red.act(), time.perf_counter()
        _, mark[3] = env.step(pursuers, evaders), time.perf_counter()
    parts = dict(zip(("pursuers_ms", "evaders_ms", "world_ms"), 1e3 * np.diff(marks).mean(0), strict=True))
    figures = {"step_ms": sum(parts.values()), **parts, "set_up_seconds": marks[0, 0] - began}
    figures["peak_gb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return {"a_side": size} | {name: round(float(value), 2) for name, value in figures.items()}


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 1000, 5000], help="robots a side")
    parser.add_argument("--policy", default="pursuit-swarm")
    parser.add_argument("--steps", type=int, default=100, help="from the start, when most evaders are still free")
    parser.add_argument("--backend", default="planar")
    args = parser.parse_args()
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:  # So that each size has its own peak of memory.
        for size in args.sizes:
            print(json.dumps(fresh.submit(measure, size, args.policy, args.steps, args.backend).result()), flush=True)
