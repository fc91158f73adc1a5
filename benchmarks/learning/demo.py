"""`rondo demo` as a user runs it, once for each seed: its time, its memory, and how well its policy plays."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from rondo_core.policy_file import PolicyFile

RONDO = [sys.executable, "-m", "rondo_launch"]


def measure(seed: int, folder: Path) -> dict[str, object]:
    start, megabytes = time.monotonic(), []
    process = psutil.Popen([*RONDO, "demo", "--seed", str(seed), "--out", folder], stdout=sys.stderr)
    while process.poll() is None:
        megabytes.append((time.monotonic() - start, process.memory_info().rss / 1e6))
        time.sleep(0.25)
    seconds = time.monotonic() - start
    if process.returncode:
        sys.exit(process.returncode)
    made = PolicyFile(folder / "policy.onnx").spec.provenance
    command = [*RONDO, "eval", "pursuit", "--policy", str(folder), "--episodes", "500", "--json"]
    scores = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    minutes = range(1, int(made.minutes) + 1)
    return {
        "seed": seed,
        "seconds": round(seconds),
        "samples": made.samples,
        "win_rate": scores["win_rate"],
        "peak_mb": round(max(used for _, used in megabytes)),
        "peak_mb_by_minute": [round(max(mb for at, mb in megabytes if 0 < 60 * end - at <= 60)) for end in minutes],
    }


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    for seed in parser.parse_args().seeds:
        with tempfile.TemporaryDirectory() as folder:
            print(json.dumps(measure(seed, Path(folder))), flush=True)
