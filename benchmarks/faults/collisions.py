"""Whether robots touch obstacles that their roster does not list, with the collision monitor and without it."""

import argparse
import json
from typing import Any

import numpy as np
import torch

from benchmarks.faults.loop import ControlLoop, with_roster
from rondo_assets import POLICIES
from rondo_core.lidar import LIDAR_MODELS
from rondo_ros.nodes.scenario import simulated_scenario
from rondo_sim.env.environment import seed_for
from rondo_sim.env.scenario import Scenario

TOUCH = 0.003
"""In metres."""


def match(seed: int, monitor: bool, lidar: str, listed: bool = False) -> dict[str, Any]:
    """One of `pursuit`, whose pursuers are told of no obstacle unless those are `listed`."""
    policy = str(POLICIES / "pursuit.onnx")
    usual = with_roster(policy)
    deployment = with_roster(policy, guard={"collision_monitor": monitor}, **({} if listed else {"obstacles": []}))
    values = simulated_scenario(usual).model_dump()
    values["sensors"]["lidar"] = {"model": lidar}
    loop = ControlLoop(deployment, seed_for("collisions", seed), Scenario.model_validate(values))
    berth, least, held = usual.lineup.lead.spec.radius + usual.arena.obstacle_radius, np.inf, []
    loop.start()
    while loop.referee.state.under_way:
        loop.step()
        places = np.array([complex(*loop.truth[name].position[:2]) for name in loop.supervisors])
        least = min(least, abs(places[:, None] - loop.world.obstacles).min() - berth)
        held += ["speed_share" in each.readings for each in loop.decisions.values() if each.fault is None]
    return {"gap": float(least), "held": float(np.mean(held)), "won": loop.referee.state.score[0]}


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--matches", type=int, default=40)
    parser.add_argument("--lidar", choices=LIDAR_MODELS, default="lds-01")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    figures = {}
    for case, monitor, listed in (("without", False, False), ("with", True, False), ("with, all listed", True, True)):
        results = [match(seed, monitor, arguments.lidar, listed) for seed in range(arguments.matches)]
        gaps, held, won = (np.array([each[key] for each in results]) for key in ("gap", "held", "won"))
        figures[case] = {
            "matches_with_a_touch": int((gaps < TOUCH).sum()),
            "least_gap_m": round(gaps.min(), 3),
            "share_of_steps_held_back": round(held.mean(), 4),
            "win_rate": round(won.mean(), 3),
        }
    print(json.dumps(figures, indent=2))
