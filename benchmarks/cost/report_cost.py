"""The time and memory that `rondo replay --report` takes for a 2v2 match with cameras, and for one ten times as long.

A minute is really played, and written again and again with fresh noise on its frames. A policy with a camera plays only
blue, so each red robot is given a blue one's readings. Each length is then replayed in a process of its own.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from rondo_core.camera import IMAGE
from rondo_core.controller import Decision
from rondo_core.log.reader import MatchLog, read_log
from rondo_core.log.writer import LogWriter

RONDO = [sys.executable, "-m", "rondo_launch"]
PLAYED_SECONDS = 60


def lengthen(log: MatchLog, minutes: int, path: Path) -> None:
    noise = np.random.default_rng(0).integers(0, 2, 1_000_003, np.uint8)
    used = 0

    def step(robot: str, decision: Decision, sensed: Decision, time: int) -> None:
        nonlocal used
        frame, used = sensed.readings[IMAGE], (used + 7919) % (len(noise) - sensed.readings[IMAGE].size)
        readings = sensed.readings | {IMAGE: frame ^ noise[used : used + frame.size].reshape(frame.shape)}
        writer.decision(robot, time, replace(decision, readings=readings))

    with LogWriter(path, log.info) as writer:
        jobs: list[tuple[float, Callable[[int], None]]] = []
        for body, rows in log.poses.items():
            for (when, x, y, yaw), (z, *turn) in zip(rows.tolist(), log.attitudes[body].tolist(), strict=True):
                jobs.append((when, partial(writer.pose, body, x=x, y=y, yaw=yaw, z=z, orientation=turn)))
        for robot, joints in log.joints.items():
            jobs += [(row[0], partial(writer.joints, robot, names=joints.names, angles=row[1:])) for row in joints.rows]
        jobs += [(when, partial(writer.event, event=event)) for when, event in log.events]
        for robot, steps in log.decisions.items():
            pairs = zip(steps, log.decisions[robot.replace("red", "blue")], strict=True)
            jobs += [(when, partial(step, robot, decision, sensed)) for (when, decision), (_, sensed) in pairs]
        jobs.sort(key=lambda job: job[0])
        for minute in range(minutes):
            for when, job in jobs:
                job(round((when + minute * (PLAYED_SECONDS + 1 / log.info.control_rate)) * 1e9))


def measure(log: Path) -> dict[str, float]:
    start = time.monotonic()
    process = subprocess.Popen([*RONDO, "replay", log, "--report", log.with_suffix(".html")], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"rondo replay failed on {log}")
    return {
        "log_mb": round(log.stat().st_size / 1e6),
        "seconds": round(time.monotonic() - start, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_mb": round(usage.ru_maxrss * 1024 / 1e6),
        "report_kb": round(log.with_suffix(".html").stat().st_size / 1e3),
    }


def compare(recipe: str, lengths: list[int], folder: Path) -> None:
    if not (played := folder / f"{recipe}.mcap").exists():
        settings = ["--set", "teams=[2,2]", "--seconds", str(PLAYED_SECONDS)]
        subprocess.run([*RONDO, "play", recipe, *settings, "-o", played], check=True, stdout=sys.stderr)
    for minutes in lengths:
        if not (log := folder / f"{recipe}-{minutes}.mcap").exists():
            lengthen(read_log(played), minutes, draft := log.with_suffix(".draft"))
            draft.replace(log)
        print(json.dumps({"recipe": recipe, "minutes": minutes, **measure(log)}), flush=True)


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--recipe", default="soccer-vision", choices=["soccer-vision", "op3-soccer-vision"])
    parser.add_argument("--minutes", nargs="+", type=int, default=[10, 100])
    parser.add_argument("--logs", type=Path, metavar="DIR", help="keep the logs here, and use any that already are")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare(args.recipe, args.minutes, args.logs or Path(scratch))
