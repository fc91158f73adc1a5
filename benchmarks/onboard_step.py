"""The time of one robot's control step, guard included, on the readings of a real match."""

import json
import tempfile
import time
from pathlib import Path

import numpy as np

from rondo_assets import POLICIES
from rondo_core.controller import Controller
from rondo_core.guard import Guard, GuardSettings
from rondo_core.log.reader import read_log
from rondo_core.policy_file import PolicyFile
from rondo_launch.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.match import play

STEPS = 20_000

if __name__ == "__main__":
    policy = PolicyFile(POLICIES / "pursuit.onnx")
    with tempfile.TemporaryDirectory() as folder:
        play(load_recipe("pursuit"), policy, "scripted", 60, 0, Compute(), Path(folder, "match.mcap"))
        decisions = read_log(Path(folder, "match.mcap")).decisions["blue1"]
    controller = Controller(policy, Guard(policy.spec.limits, policy.spec.arena, GuardSettings()))
    milliseconds = []
    for step in range(STEPS):
        readings = decisions[step % len(decisions)][1].readings
        start = time.perf_counter()
        decision = controller.step(readings, {"pose": 0.02, "odometry": 0.02}, 0j)
        milliseconds.append((time.perf_counter() - start) * 1e3)
        assert decision.fault is None
    print(json.dumps({f"p{share}_ms": round(np.percentile(milliseconds, share), 3) for share in (50, 99, 99.9)}))
