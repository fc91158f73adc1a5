"""From photos to a room: the time, the bake against its NeRF, and how fast nerfstudio itself draws 40×30.

    taskset -c 0 python -m benchmarks rooms FIT ROOM [FIT ROOM ...]

FIT is a folder of `rondo room fit` and ROOM is its bake; `make rooms` leaves the first in build/rooms/NAME/fit.
Stages' times are those that the two commands recorded by the clock, which leave out starting Python. nerfstudio's rate
is per CPU second, for the fit's own small nerfacto.
"""

import argparse
import json
import os
from pathlib import Path

import numpy as np

from rondo_calibration.room.check import HEIGHT, WIDTH, check, robot_views
from rondo_calibration.room.fit import load_fit
from rondo_sim.sensors.camera.room import Room

REPEATS = 4


def measure(fit: Path, name: str) -> dict[str, object]:
    nerf, room = load_fit(fit), Room.load(name)
    figures = check(nerf, room).figures()
    views = robot_views(nerf) * REPEATS
    directions = np.stack([view.directions(WIDTH, HEIGHT) for view in views])
    origins = np.array([view.position for view in views])[:, None, None]
    seconds = nerf.look(origins, directions, "cpu", plain=True).cpu_seconds
    stages = {stage: room.info.provenance[f"{stage}_seconds"] for stage in ("posing", "training", "bake")}
    return {
        "room": name,
        **{key: value for key, value in figures.items() if key != "views"},
        "seconds": stages,
        "minutes": round(sum(stages.values()) / 60, 1),
        "nerfstudio_frames_per_cpu_second": round(len(views) / seconds, 1),
    }


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pairs", nargs="+", metavar="FIT ROOM")
    pairs = parser.parse_args().pairs
    if len(pairs) % 2:
        parser.error("give a ROOM after each FIT")
    os.environ["OMP_NUM_THREADS"] = "1"  # For nerfstudio's process, whose rate is given for one core.
    for fit, room in zip(pairs[::2], pairs[1::2], strict=True):
        print(json.dumps(measure(Path(fit), room)), flush=True)
