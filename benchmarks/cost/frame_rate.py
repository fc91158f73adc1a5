"""Composed frames a second on its cores, in the midst of scripted play, and the memory that they take."""

import argparse
import json
import time

import psutil
import torch

from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.players.lineup import field


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--recipes", nargs="+", default=["soccer-vision", "pursuit-vision"])
    parser.add_argument("--worlds", nargs="+", type=int, default=[128])
    parser.add_argument("--steps", type=int, default=150)
    parser.add_argument("--set", action="append", default=[])
    args = parser.parse_args()
    torch.set_num_threads(1)
    for name in args.recipes:
        for worlds in args.worlds:
            env, frames, seconds = Environment(load_recipe(name, args.set), worlds, 0, Compute.choose()), 0, 0.0
            players = [field("scripted", env, team) for team in (0, 1)]
            env.seen(0)
            for _ in range(args.steps):
                env.step(*(player.act() for player in players))
                start = time.perf_counter()
                frames += len(env.seen(0)["image"].flatten(0, 1).cpu())
                seconds += time.perf_counter() - start
            figures = {"recipe": name, "worlds": worlds, "frames_per_second": round(frames / seconds)}
            print(json.dumps(figures | {"process_mb": psutil.Process().memory_info().rss // 10**6}), flush=True)
