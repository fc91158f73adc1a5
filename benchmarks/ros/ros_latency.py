"""From a reading to the command that it causes, on an idle machine.

It is timed from outside, in the driver's place, so it includes both trips through DDS. The robot is armed and
logging, and motion capture gives every body's pose at 100 Hz.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np

from rondo_assets import POLICIES
from rondo_core.policy_file import PolicyFile
from rondo_core.rules import BALL, robot_names
from tests.ros.console import Console, values
from tests.ros.floor import Floor
from tests.ros.processes import Processes


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--policy", type=Path, default=POLICIES / "pursuit.onnx")
    parser.add_argument("--seconds", type=float, default=100)
    arguments = parser.parse_args()
    spec = PolicyFile(arguments.policy).spec
    bodies = [*robot_names(spec.provenance.recipe["teams"]), *spec.arena.obstacle_names]
    bodies += [BALL] * (spec.game.name == "soccer")
    ring = 0.35 * min(spec.arena.size) * np.exp(2j * np.pi * np.arange(len(bodies)) / len(bodies))
    places = {name: (place.real, place.imag) for name, place in zip(bodies, ring.tolist(), strict=True)}

    with (
        tempfile.TemporaryDirectory() as folder,
        Console() as console,
        Processes(console.domain, Path(folder)) as nodes,
    ):
        floor = Floor(console.node, places=places, mocap_rate=100)
        nodes.launch("robot", policy=arguments.policy.resolve(), namespace="blue1")
        console.arm()
        began = time.time()
        time.sleep(arguments.seconds)
        status = console.statuses["/blue1/policy"][-1]
        commands, readings = (
            np.array([at for at, *_ in floor.commands if at > began]),
            np.array(floor.joints_sent),
        )
    assert status.message == "driving", status.message

    milliseconds = 1e3 * (commands - readings[np.searchsorted(readings, commands) - 1])
    figures = {
        "commands": len(commands),
        "rate_hz": (len(commands) - 1) / (commands[-1] - commands[0]),
        **{f"p{share}_ms": np.percentile(milliseconds, share) for share in (50, 90, 99)},
        "max_ms": milliseconds.max(),
        "inference_ms": float(values(status)["inference_ms"]),
    }
    print(json.dumps({key: round(value, 2) for key, value in figures.items()}, indent=2))
