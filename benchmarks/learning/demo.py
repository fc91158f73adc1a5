"""`rondo demo` as a user runs it, once for each seed: its time, its memory, and how well its policy plays."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from rondo_core.policy_file import PolicyFile
from rondo_launch.commands.demo import MINUTES

RONDO = [sys.executable, "-m", "rondo_launch"]


def measure(seed: int, minutes: float, folder: Path) -> dict[str, object]:
    start, megabytes = time.monotonic(), []
    process = psutil.Popen(
        [*RONDO, "demo", "--seed", str(seed), "--minutes", str(minutes), "--out", folder], stdout=sys.stderr
    )
    while process.poll() is None:
        with suppress(psutil.Error):  # One may end while it is asked.
            used = sum(each.memory_full_info().pss for each in (process, *process.children()))
            megabytes.append((time.monotonic() - start, used / 1e6))
        time.sleep(1)
    seconds = time.monotonic() - start
    if process.returncode:
        sys.exit(process.returncode)
    made = PolicyFile(folder / "policy.onnx").spec.provenance
    command = [*RONDO, "eval", "pursuit", "--policy", str(folder), "--episodes", "500", "--json"]
    command += ["--backend", "mujoco", "--backend", "planar"]
    scores = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return {
        "seed": seed,
        "seconds": round(seconds),
        "samples": made.samples,
        "win_rate": {backend: scores[backend]["win_rate"] for backend in ("mujoco", "planar")},
        "peak_mb": round(max(used for _, used in megabytes)),
    }


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--minutes", type=float, default=MINUTES, help="of training")
    args = parser.parse_args()
    for seed in args.seeds:
        with tempfile.TemporaryDirectory() as folder:
            print(json.dumps(measure(seed, args.minutes, Path(folder))), flush=True)
