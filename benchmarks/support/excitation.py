"""What the benchmarks of calibration share: a log of the routine through ROS, and timed `rondo` commands."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from rondo_assets import POLICIES
from rondo_sim.config.dynamics import Dynamics


def rondo(*arguments: object) -> tuple[str, dict[str, float]]:
    """Its standard output, and the seconds that it took by the clock and of all cores together."""

    def clocks() -> tuple[float, float]:
        return time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = clocks()
    output = subprocess.check_output([Path(sys.executable).with_name("rondo"), *map(str, arguments)], text=True)
    seconds = (round(now - then, 1) for now, then in zip(clocks(), before, strict=True))
    return output, dict(zip(("seconds", "cpu_seconds"), seconds, strict=True))


def calibrate(log: Path, plant: Dynamics, *options: object) -> dict[str, Any]:
    """Leaves the dynamics file and the report beside the log. Delays' errors are in ms, and the others' in percent."""
    files = "-o", log.with_suffix(".yaml"), "--report", log.with_suffix(".html")
    output, cost = rondo("calibrate", "dynamics", log, *files, "--json", *options)
    found, truth, values = json.loads(output), plant.ranges.given, {}
    for name, estimate in found["estimates"].items():
        values[name] = {"fitted": estimate["value"], "interval": estimate["interval"]}
        if name in truth:
            true, (low, high) = truth[name][0], estimate["interval"]
            error = (estimate["value"] - true) * (1000 if name.endswith("_delay") else 100 / true)
            values[name] |= {"true": true, "error": round(error, 1), "covered": low <= true <= high}
    predictions = {
        f"{subject}: {name}": {key: round(miss[key], 4) for key in ("before", "after", "noise")}
        | {"cut": round(miss["before"] / miss["after"], 1)}
        for subject, gap in found["gap"].items()
        for name, miss in gap["errors"].items()
    }
    return {"values": values, "predictions": predictions, **cost} | {k: found[k] for k in ("undetermined", "warnings")}


def record(policy: str, plant: Path, log: Path, seed: int, speed: float) -> None:
    """Two minutes of `excite.launch.py` against the simulator node. A log that is there already is kept."""
    from tests.ros.console import PATIENCE, Console
    from tests.ros.processes import Processes

    if log.exists():
        return
    with tempfile.TemporaryDirectory(dir=log.parent) as folder:
        with Console() as console, Processes(console.domain, Path(folder)) as nodes:
            simulated = {"plant": plant, "seed": seed, "speed": speed, "use_sim_time": True}
            nodes.launch("excite", policy=POLICIES / f"{policy}.onnx", **simulated)
            console.status("/blue1/policy")
            console.arm()
            nodes["/blue1/policy"].wait(10 * (PATIENCE + 120 / speed))
        if "the routine is logged" not in nodes["/blue1/policy"].output:
            sys.exit(str(nodes))
        next(Path(folder).glob("logs/*.mcap")).rename(log)
