"""Each node's memory over half an hour of matches in real time."""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from rondo_assets import POLICIES
from tests.ros.console import Console
from tests.ros.processes import Processes

WARM_UP = 1 / 6
"""The share of the run that growth is not counted over."""


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--policy", type=Path, default=POLICIES / "pursuit.onnx")
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--pursuers", type=int, default=1, help="one is enough to run a node of each kind")
    arguments = parser.parse_args()
    blue, obstacles = [f"blue{n + 1}" for n in range(arguments.pursuers)], ["pillar1", "pillar2", "pillar3"]

    with (
        tempfile.TemporaryDirectory() as folder,
        Console() as console,
        Processes(console.domain, Path(folder)) as nodes,
    ):
        roster = Path(folder) / "roster.yaml"
        roster.write_text(json.dumps({"blue": blue, "red": ["red1"], "obstacles": obstacles}))
        nodes.launch("sim", policy=arguments.policy.resolve(), roster=roster)
        processes = {name: psutil.Process(process.pid) for name, process in nodes.items()}
        samples, end = [], time.monotonic() + 60 * arguments.minutes
        while time.monotonic() < end:
            console.play_match()
            samples.append([process.memory_info().rss / 1e6 for process in processes.values()])

    megabytes = np.array(samples)
    figures = {
        name: {
            "peak_mb": round(series.max(), 1),
            "growth_mb": round(series[-1] - series[int(len(series) * WARM_UP)], 1),
        }
        for name, series in zip(processes, megabytes.T, strict=True)
    }
    print(json.dumps({"minutes": arguments.minutes, "matches": len(samples), "nodes": figures}, indent=2))
