"""The loop of docs/closing-the-gap.md, from a log to a fine-tuned team.

The plant stands for the lab's robots. Training sees only the file that was fitted to its log, and every score is
against the usual scripted evader, on seeds that training never uses.
"""

import argparse
import json
from pathlib import Path

from benchmarks.support.excitation import calibrate, record, rondo
from rondo_core.settings import write_yaml
from rondo_sim.config.dynamics import Dynamics

PLANT = {
    "command_delay": 0.2,
    "sensor_delay": 0.1,
    "wheel_radius": 0.037,
    "wheel_separation": 0.145,
    "motor_gain": 1.1,
    "dead_band": 0.03,
    "motor_strength": 0.9,
}
FINE_TUNING = {"warm_start": "pursuit", "student_share": 0.75, "exploration": 0.3}


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--minutes", type=float, default=5, help="of the fine-tuning; give it idle cores")
    parser.add_argument("--episodes", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--speed", type=float, default=0.25, help="of /clock while the log is recorded")
    parser.add_argument("--out", type=Path, default=Path("runs/loop"), help="a log that is there is used again")
    args = parser.parse_args()
    folder, plant = args.out.resolve(), Dynamics(robot="turtlebot3", ranges=PLANT)
    hidden, log, run = folder / "plant.yaml", folder / "lab.mcap", folder / f"tuned-{args.seed}"
    write_yaml(hidden, plant, compact=True)

    def win_rate(*options: object) -> float:
        return json.loads(rondo("eval", "pursuit", "--episodes", args.episodes, "--json", *options)[0])["win_rate"]

    record("pursuit", hidden, log, args.seed, args.speed)
    print(json.dumps(calibrate(log, plant)), flush=True)
    real, fitted = (("--set", f"dynamics={path}") for path in (hidden, log.with_suffix(".yaml")))
    settings = (f"--set=training.{key}={value}" for key, value in FINE_TUNING.items())
    _, cost = rondo(
        "train", "pursuit", *fitted, *settings, "--minutes", args.minutes, "--seed", args.seed, "--out", run
    )
    usual, degraded, tuned = win_rate(), win_rate(*real), win_rate(*real, "--policy", run)
    scores = {"as_trained": usual, "on_the_plant": degraded, "foreseen": win_rate(*fitted), "fine_tuned": tuned}
    print(json.dumps(scores | {"regained": round((tuned - degraded) / (usual - degraded), 3), "training": cost}))
