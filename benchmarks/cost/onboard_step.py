"""The time of one robot's control step, guard included, on the readings of a real match.

For a policy with a camera, the step begins with a 640 × 480 message, in each encoding and through another lens.
"""

import argparse
import json
import tempfile
import time
from array import array
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace as Message

import cv2
import numpy as np

from rondo_assets import POLICIES
from rondo_core.camera import IMAGE
from rondo_core.colour import ColourFit
from rondo_core.controller import Controller
from rondo_core.frames import Framer
from rondo_core.guard import Guard, GuardSettings
from rondo_core.log.reader import read_log
from rondo_core.policy_file import PolicyFile
from rondo_core.profile import CameraTopic
from rondo_core.readings import Readings
from rondo_ros.inputs.camera_stream import CameraStream
from rondo_sim.backends import Compute
from rondo_sim.env.scenario import Scenario
from rondo_sim.run.match import play

WIDTH, HEIGHT, PICTURES = 640, 480, 20
RAW = {
    "rgb8": lambda rgb: rgb,
    "bgr8": lambda rgb: rgb[..., ::-1],
    "bgra8": lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2BGRA),
    "yuyv": lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_YUY2),
    "uyvy": lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_UYVY),
    "nv21": lambda rgb: nv21(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_YV12)),
}


def nv21(planes: np.ndarray) -> np.ndarray:
    return np.concatenate([planes[:HEIGHT], planes[HEIGHT:].reshape(2, -1).T.reshape(-1, WIDTH)])


def message(frame: np.ndarray, encoding: str, rng: np.random.Generator) -> Message:
    """A logged frame, enlarged and given a sensor's noise, without which it would be too easy to decompress."""
    large = cv2.resize(frame, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
    rgb = (large + 3 * rng.standard_normal((HEIGHT, WIDTH, 1), np.float32)).clip(0, 255).astype(np.uint8)
    if encoding not in RAW:  # OpenCV's JPEG quality, 95, is image_transport's too.
        return Message(format=encoding, data=array("B", cv2.imencode(f".{encoding}", rgb[..., ::-1])[1].tobytes()))
    pixels = RAW[encoding](rgb)
    return Message(
        encoding=encoding, width=WIDTH, height=HEIGHT, step=pixels[0].size, data=array("B", pixels.tobytes())
    )


def through(framer: Framer, encoding: str, match: list[Readings]) -> Callable[[int], Readings]:
    rng = np.random.default_rng(0)
    messages = [message(match[number * len(match) // PICTURES][IMAGE], encoding, rng) for number in range(PICTURES)]
    stream = CameraStream("", CameraTopic(topic="camera", type="sensor_msgs/msg/Image", rate=30), framer)

    def sense(step: int) -> Readings:
        assert stream.receive(messages[step % PICTURES], step)
        return match[step % len(match)] | {IMAGE: stream.reading()}

    return sense


def percentiles(policy: PolicyFile, sense: Callable[[int], Readings], steps: int) -> dict[str, float]:
    controller = Controller(policy, Guard(policy.spec.limits, policy.spec.arena, GuardSettings()))
    controller.reset(controller.guard.stance)  # Or a humanoid would spend its first steps on a ramp.
    milliseconds = []
    for step in range(steps):
        start = time.perf_counter()
        decision = controller.step(sense(step), {"pose": 0.02, "odometry": 0.02}, 0j)
        milliseconds.append((time.perf_counter() - start) * 1e3)
        assert decision.fault is None
    return {f"p{share}_ms": round(np.percentile(milliseconds, share), 3) for share in (50, 99, 99.9)}


def readings_of_a_match(policy: PolicyFile) -> list[Readings]:
    recipe = policy.spec.provenance.recipe
    scenario = Scenario.model_validate({key: recipe[key] for key in recipe.keys() & Scenario.model_fields.keys()})
    with tempfile.TemporaryDirectory() as folder:
        play(scenario, policy, "scripted", 60, 0, Compute(), Path(folder, "match.mcap"))
        decisions = read_log(Path(folder, "match.mcap")).decisions[f"{policy.spec.team}1"]
    return [decision.readings for _, decision in decisions]


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--policy", default="pursuit", help="a shipped policy's name, or a file (default: pursuit)")
    parser.add_argument("--steps", type=int, help="of each case (default: 20,000, or 3,000 with a camera)")
    args = parser.parse_args()
    policy = PolicyFile(Path(args.policy) if args.policy.endswith(".onnx") else POLICIES / f"{args.policy}.onnx")
    match, camera = readings_of_a_match(policy), policy.spec.camera
    steps = args.steps or (3_000 if camera else 20_000)
    figures: dict = percentiles(policy, lambda step: match[step % len(match)], steps)
    if camera:
        lens = camera.lens.resized(WIDTH, HEIGHT)
        wider = lens.model_copy(update={"fx": 0.8 * lens.fx, "fy": 0.8 * lens.fy})
        cases = {encoding: (Framer(camera), encoding) for encoding in (*RAW, "jpeg", "png")}
        for encoding in ("yuyv", "jpeg"):
            cases[f"{encoding}, lens and colour"] = Framer(camera, wider, ColourFit(gamma=1.2)), encoding
        figures |= {name: percentiles(policy, through(*case, match), steps) for name, case in cases.items()}
    print(json.dumps(figures))
