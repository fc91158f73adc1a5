"""Plants that the model cannot be made to match, and what a fit leaves.

The routine runs without ROS. Each plant has the same hidden values as the plain one, and one thing more.
"""

import argparse
import json
from pathlib import Path

import mujoco

from benchmarks.support.excitation import calibrate, rondo
from rondo_assets import POLICIES, ROBOTS
from rondo_core.settings import write_yaml
from rondo_sim.config.dynamics import Dynamics
from tests.calibration.rehearsal import rehearse

HIDDEN = {
    "command_delay": 0.13,
    "sensor_delay": 0.07,
    "wheel_radius": 0.037,
    "wheel_separation": 0.145,
    "motor_gain": 0.85,
    "dead_band": 0.025,
    "motor_strength": 0.7,
}
SERVOS = {"command_delay": 0.05, "sensor_delay": 0.02, "servo_gain": 17, "servo_damping": 1.3, "servo_friction": 0.1}
PLAY = 0.1
"""Of a wheel on its shaft, either way, in radians."""
GRIP = 0.1
"""The friction of the tyre that slips."""
MATCHES = {"match": "pursuit", "op3-match": "op3-soccer"}
"""Not the routine, but two minutes of `rondo play`: with pushes, collisions and falls."""


def altered(case: str, path: Path) -> dict[str, object]:
    """The recipe's `robot`."""
    spec = mujoco.MjSpec.from_file(str(ROBOTS / "turtlebot3.xml"))
    if case == "slip":
        spec.geom("tyre_left").friction[0] = GRIP
    for side in ("left", "right") if case == "backlash" else ():
        # The encoder is on the motor's side of the play.
        slack = {"range": [-PLAY, PLAY], "armature": 1e-4, "solref_limit": [0.008, 1]}
        spec.body(f"wheel_{side}").add_joint(name=f"play_{side}", axis=[0, 1, 0], **slack)
    path.write_text(spec.to_xml())
    return {"mjcf": str(path), "substeps": 25 if case == "backlash" else 5}


def main(parser: argparse.ArgumentParser) -> None:
    cases = ["plain", "backlash", "slip", *MATCHES]
    parser.add_argument("--cases", nargs="+", choices=cases, default=cases)
    parser.add_argument("--out", type=Path, default=Path("runs/mismatch"), help="logs that are there are used again")
    args = parser.parse_args()
    for case in args.cases:
        robot, ranges = ("op3", SERVOS) if case.startswith("op3") else ("turtlebot3", HIDDEN)
        plant, log = Dynamics(robot=robot, ranges=ranges), args.out.resolve() / f"{case}.mcap"
        write_yaml(hidden := log.with_suffix(".hidden.yaml"), plant, compact=True)
        if case in MATCHES and not log.exists():
            rondo("play", MATCHES[case], "--set", f"dynamics={hidden}", "--seconds", 120, "-o", log)
        elif not log.exists():
            changes = {"dynamics": plant, "robot": altered(case, log.with_suffix(".xml"))}
            rehearse(POLICIES / "pursuit.onnx", log.parent, changes).rename(log)
        print(json.dumps({"case": case, **calibrate(log, plant)}), flush=True)
