"""How often the fit's 95% intervals hold the true values.

Each seed draws a plant. `turtlebot3`, `op3` and `crazyflie` are the simulator under the routine, without ROS, with the
recipe's masses, friction, payload, joint offsets and noise. `cart` and `drone` move smoothly, and share no code with
the simulator.
"""

import argparse
import json
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.ros.ros_dynamics import HIDDEN, POLICIES
from rondo_assets import POLICIES as SHIPPED
from rondo_calibration.dynamics.calibration import calibrate_dynamics
from rondo_core.log.reader import read_log
from rondo_sim.config.dynamics import Dynamics
from tests.calibration.plants import CART, write_cart, write_drone
from tests.calibration.rehearsal import rehearse

PLANTS = HIDDEN | {"cart": {name: HIDDEN["turtlebot3"][name] for name in CART}, "drone": HIDDEN["crazyflie"]}
SMOOTH = {"cart": write_cart, "drone": write_drone}
FIRST_SEED = 200
"""The method was developed on lower ones."""


def trial(plant: str, seed: int, seconds: int) -> dict[str, Any]:
    """Errors and widths of delays are in ms, and the others' in percent. An undetermined value is None."""
    rng = np.random.default_rng(seed)
    true = {name: round(rng.uniform(*ends), 3 if "delay" in name else 4) for name, ends in PLANTS[plant].items()}
    with tempfile.TemporaryDirectory() as folder:
        if plant in SMOOTH:
            path = SMOOTH[plant](Path(folder, "smooth.mcap"), seconds, seed=seed, **true)
        else:
            changes = {"dynamics": Dynamics(robot=plant, ranges=true)}
            path = rehearse(SHIPPED / f"{POLICIES[plant]}.onnx", Path(folder), changes, seed, seconds=seconds)
        log = read_log(path)
    began = time.process_time()
    found = calibrate_dynamics([log])
    values: dict[str, Any] = dict.fromkeys(true)
    for name in true.keys() & found.dynamics.estimates.keys():
        estimate, scale = found.dynamics.estimates[name], 1000 if "delay" in name else 100 / true[name]
        (low, high), value = estimate.interval, found.continuous[name] if plant in SMOOTH else estimate.value
        values[name] = {
            "covered": low <= true[name] <= high,
            "error": round(scale * (value - true[name]), 2),
            "width": round(scale * (high - low), 2),
        }
    cost = round(time.process_time() - began, 1)
    return {"plant": plant, "seed": seed, "values": values, "cpu_seconds": cost, "warnings": found.warnings}


def summary(trials: list[dict[str, Any]]) -> dict[str, Any]:
    by_name = defaultdict(list)
    for each in trials:
        for name, value in each["values"].items():
            by_name[name].append(value)
    figures = {}
    for name, values in by_name.items():
        known = [value for value in values if value]
        figures[name] = {
            "covered": sum(value["covered"] for value in known),
            "determined": len(known),
            "undetermined": len(values) - len(known),
            "median_width": round(float(np.median([value["width"] for value in known])), 1) if known else None,
            "worst_error": max((abs(value["error"]) for value in known), default=None),
        }
    totals = {key: sum(each[key] for each in figures.values()) for key in ("covered", "determined", "undetermined")}
    return totals | {"parameters": figures}


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plants", nargs="+", choices=PLANTS, default=list(PLANTS))
    parser.add_argument("--count", type=int, default=10, help="of seeds, for each plant")
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--seconds", type=int, default=120, help="of each log")
    args = parser.parse_args()
    trials = defaultdict(list)
    for seed in range(args.first_seed, args.first_seed + args.count):
        for plant in args.plants:
            trials[plant].append(trial(plant, seed, args.seconds))
            print(json.dumps(trials[plant][-1]), flush=True)
    print(json.dumps({plant: summary(each) for plant, each in trials.items()}))
