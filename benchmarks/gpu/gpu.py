"""Check and time every GPU path. Each check has a process of its own, since a CUDA error spoils all later calls."""

import argparse
import json
import os
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import torch

from benchmarks.gpu import checks
from benchmarks.gpu.bench import Bench
from rondo_core.errors import RondoError
from rondo_launch.commands.options import between
from rondo_launch.runs.provenance import commit, hardware
from rondo_sim.backends import Compute

CHECKOUT = Path(__file__).parents[2]


def run(name: str, bench: Bench, patience: float) -> dict[str, Any]:
    """A check's output is shown only if it fails."""
    command = [sys.executable, "-m", checks.__name__, name, bench.device, str(bench.worlds)]
    path = os.pathsep.join(filter(None, [str(CHECKOUT), os.environ.get("PYTHONPATH")]))
    began = time.monotonic()
    with TemporaryDirectory() as folder, Path(folder, "log").open("w+", errors="replace") as log:
        process = psutil.Popen(command, cwd=folder, env=os.environ | {"PYTHONPATH": path}, stdout=log, stderr=log)
        try:
            result = {"status": "failed", "detail": f"its process ended with {process.wait(patience)}"}
        except psutil.TimeoutExpired:
            for each in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    each.kill()
            result = {"status": "failed", "detail": f"no end in {patience:g} s; raise --patience if it was compiling"}
        else:
            if process.returncode == 0:
                result = json.loads(Path(folder, checks.RESULT).read_text(encoding="utf-8"))
        if result["status"] == "failed":
            log.seek(0)
            sys.stderr.write(log.read())
    return result | {"seconds": round(time.monotonic() - began, 1)}


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", default="cuda", help="cuda, cuda:N, or cpu to try the checks themselves")
    parser.add_argument("--checks", nargs="+", choices=checks.CHECKS, default=checks.CHECKS, metavar="NAME")
    parser.add_argument(
        "--worlds", type=between(int, 4, 1_000_000), help="for the timings (default: 2048, and 8 on a CPU)"
    )
    parser.add_argument("--patience", type=between(int, 1, 86_400), default=900, help="seconds for each check")
    args = parser.parse_args()
    try:
        device = Compute.choose(device=args.device).device
    except RondoError as error:
        absent = "" if torch.cuda.is_available() else "There is no GPU, so nothing was checked.\n"
        parser.exit(2, f"{absent}{error}\n")
    bench, results = Bench(device, args.worlds or (8 if device == "cpu" else 2048)), {}
    for name in args.checks:
        results[name] = found = run(name, bench, args.patience)
        print(f"{name:26} {found['status']:7} {found['seconds']:6.1f} s  {found['detail']}", file=sys.stderr)
    counts = Counter(found["status"] for found in results.values())
    tally = ", ".join(f"{counts[status]} {status}" for status in ("passed", "failed", "skipped"))
    where = f"on {hardware(device)}" if bench.on_gpu else "on the CPU, which shows nothing about a GPU"
    print(f"{tally} {where}.", file=sys.stderr)
    machine = {"device": device, "hardware": hardware(device), "commit": commit(), "worlds": bench.worlds}
    print(json.dumps(machine | {"checks": results}))
    sys.exit(bool(counts["failed"]))
