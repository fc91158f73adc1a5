"""Hidden parameters, found again from a noisy log through ROS.

Each seed draws a plant. Mass, floor friction, payload, joint offsets and sensor noise are the recipe's, and not fitted.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from benchmarks.support.excitation import calibrate, record
from rondo_core.settings import write_yaml
from rondo_sim.config.dynamics import Dynamics

POLICIES = {"turtlebot3": "soccer-1v1", "op3": "op3-soccer", "crazyflie": "pursuit-crazyflie"}
SPEEDS = {"turtlebot3": 0.25, "op3": 0.15, "crazyflie": 0.25}
HIDDEN = {
    "turtlebot3": {
        "command_delay": (0.08, 0.25),
        "sensor_delay": (0.02, 0.15),
        "wheel_radius": (0.027, 0.04),
        "wheel_separation": (0.13, 0.2),
        "motor_gain": (0.7, 1.3),
        "dead_band": (0.015, 0.05),
        "motor_strength": (0.5, 1.5),
        "ball_rolling": (0.01, 0.035),
    },
    "op3": {
        "command_delay": (0.03, 0.08),
        "sensor_delay": (0.005, 0.04),
        "servo_gain": (14, 30),
        "servo_damping": (0.7, 1.6),
        "servo_friction": (0.05, 0.2),
        "motor_strength": (0.7, 1.1),
        "ball_rolling": (0.01, 0.035),
    },
    "crazyflie": {
        "command_delay": (0.02, 0.15),
        "sensor_delay": (0.01, 0.1),
        "velocity_gain": (2, 5),
        "attitude_gain": (5, 12),
        "max_tilt": (0.15, 0.35),
        "drag": (0.1, 0.6),
    },
}


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--robot", choices=HIDDEN, default="turtlebot3")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--speed", type=float, help=f"of /clock; by default {SPEEDS}. It multiplies the nodes' delays")
    parser.add_argument("--out", type=Path, default=Path("runs/dynamics"), help="logs that are there are used again")
    args = parser.parse_args()
    for seed in args.seeds:
        rng, stem = np.random.default_rng(seed), args.out.resolve() / f"{args.robot}-{seed}"
        ranges = {name: round(rng.uniform(*ends), 4) for name, ends in HIDDEN[args.robot].items()}
        plant, log = Dynamics(robot=args.robot, ranges=ranges), stem.with_suffix(".mcap")
        write_yaml(hidden := stem.with_suffix(".hidden.yaml"), plant, compact=True)
        record(POLICIES[args.robot], hidden, log, seed, args.speed or SPEEDS[args.robot])
        print(json.dumps({"robot": args.robot, "seed": seed, **calibrate(log, plant)}), flush=True)
