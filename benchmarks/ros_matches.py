"""Matches through ROS beside `rondo eval`, and whether every log verifies: `make benchmark-ros-matches`."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tqdm import trange

from rondo_assets import POLICIES
from rondo_core.policy_file import PolicyFile
from rondo_replay.match import load_match
from rondo_replay.verification import verify
from tests.ros.console import Console, winner
from tests.ros.processes import Processes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy", type=Path, default=POLICIES / "pursuit.onnx")
    parser.add_argument("--matches", type=int, default=50)
    parser.add_argument("--episodes", type=int, default=500, help="of `rondo eval`")
    parser.add_argument(
        "--speed",
        type=float,
        default=3,
        help="of /clock, or 1 for real time. The simulator waits for no node, so it multiplies their delays",
    )
    arguments = parser.parse_args()
    policy = PolicyFile(arguments.policy.resolve())

    with tempfile.TemporaryDirectory() as folder:
        with Console() as console, Processes(console.domain, Path(folder)) as nodes:
            nodes.launch("sim", policy=policy.path, speed=arguments.speed, use_sim_time=arguments.speed != 1)
            console.status("/recorder")
            matches = [console.play_match() for _ in trange(arguments.matches, unit="match")]
        checks = [verify(load_match([log]), policy) for log in Path(folder).glob("logs/*.mcap")]

    rondo = [Path(sys.executable).with_name("rondo"), "eval", "pursuit", "--json", "--policy", policy.path]
    evaluation = json.loads(subprocess.check_output([*rondo, "--episodes", str(arguments.episodes)]))
    winners = [winner(match) for match in matches]
    lengths = [match["events"][-1][0] - match["events"][0][0] for match in matches]
    figures = {
        "matches": len(matches),
        "speed": arguments.speed,
        "win_rate": winners.count("blue") / len(matches),
        "undecided": winners.count(None),
        "mean_seconds": sum(lengths) / len(matches),
        "eval_win_rate": evaluation["win_rate"],
        "eval_mean_seconds": evaluation["mean_seconds"],
        "logs": len(checks),
        "logs_verified": sum(check.passed for check in checks),
        "steps_checked": sum(check.steps_checked for check in checks),
        "steps_skipped": sum(check.steps_skipped for check in checks),
        "steps_stopped": sum(check.steps_stopped for check in checks),
        "max_difference": max(check.max_difference or 0 for check in checks),
    }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
