"""One fault in one match, and stretches of fair play."""

import math
import tempfile
from collections.abc import Callable
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch

import benchmarks.faults.motor_injections  # noqa: F401 (It adds to FAULTS.)
from benchmarks.faults.injections import CAMERA, FAULTS, FLIGHT, LEGS, MOTORS, WHEELS
from benchmarks.faults.loop import ControlLoop, with_roster
from benchmarks.faults.low_level import LowLevelLoop
from rondo_assets import POLICIES
from rondo_core.controller import Status
from rondo_ros.config.deployment import Deployment
from rondo_ros.inputs.rotations import angle_between
from rondo_sim.env.environment import seed_for
from tests.deploy_ros.toy_walker import write_toy_walker

MATCHES = {
    "pursuit": (WHEELS, 0.25),
    "soccer-1v1": (WHEELS, 0.15),
    "soccer-2v2": (WHEELS, 0.2),
    "soccer-vision": (CAMERA, 0.1),
    "op3-soccer": (LEGS, 0.15),
    "pursuit-crazyflie": (FLIGHT, 0.15),
    "t1-walk": (MOTORS, 0.05),
    "go2-walk": (MOTORS, 0.05),
    "g1-stand": (MOTORS, 0.03),
}
"""Each policy's kind of robot, and its weight in the play and among the faults.

No G1 is shipped, so `g1-stand` is the tests' box on legs, under a policy that only stands.
"""
TOP_TWIST = (0.5, 0.15, 0.5)
"""That a walker is told."""
SWAY = 0.04
"""In radians."""
MOVED_METRES, MOVED_RADIANS = 0.03, 0.15
"""A robot has moved once it is this far from where it was."""
WATCHED_SECONDS, PATIENCE = 2.5, 15.0
"""A stop has to last this long, unless it disarms the robot; and is missed if it has not come by the latter."""
TRUE_STOPS = ("outside the geofence", "pose is stale", "odometry is stale", "it has fallen")
"""In fair play too a robot can fall, be pushed over its fence, or go unseen for longer than the time-out."""
Result = TypeVar("Result")


@cache
def _scratch() -> tempfile.TemporaryDirectory:
    """It lasts as long as the process."""
    return tempfile.TemporaryDirectory()


@cache
def deploy(policy: str, array: bool) -> Deployment:
    """As `sim.launch.py` has it, with motion capture in one array or on a topic for each body."""
    robot, _, skill = policy.partition("-")
    path = str(write_toy_walker(Path(_scratch().name), robot) if skill == "stand" else POLICIES / f"{policy}.onnx")
    return with_roster(path, namespaced=True, mocap="motion_capture_tracking" if array else "vrpn_mocap")


def new_match(policy: str, seed: int) -> ControlLoop:
    torch.set_num_threads(1)
    deployment = deploy(policy, bool(seed % 2))
    if not deployment.hardware(deployment.lineup.driven[0].name).motors:
        return ControlLoop(deployment, seed)
    loop = LowLevelLoop(deployment, seed)
    if policy.endswith("-stand"):  # It sways, since frozen joints show only when their targets move.
        loop.twist = lambda seconds: np.array([SWAY * math.sin(2 * math.tau * seconds), 0, 0])
    else:
        twist = np.random.default_rng(seed).uniform(-1, 1, 3) * TOP_TWIST
        loop.twist = lambda seconds: twist
    return loop


def stops(loop: ControlLoop) -> dict[str, str]:
    """The robots that a fault has stopped in the last step, and why."""
    if isinstance(loop, LowLevelLoop):  # What counts is what its motors do.
        reason = "the policy node is silent" if "policy" in loop.silent else loop.supervisor.fault
        if loop.supervisor.emergency:
            reason = str(Status.EMERGENCY)
        return {loop.name: reason} if reason and loop.damped else {}
    if "policy" in loop.silent:
        silent = (name for name, watch in loop.watches.items() if watch.must_stop(loop.seconds))
        return dict.fromkeys(silent, "the policy node is silent")
    unhurt = (None, Status.RISING, Status.WAITING, Status.TAKING_OFF)
    return {
        name: each.fault
        for name, each in loop.supervisors.items()
        if each.fault and loop.decisions[name].fault not in unhurt
    }


def inject(loop: ControlLoop, kind: str, name: str, rng: np.random.Generator) -> dict[str, Any]:
    """`seconds` run from the fault to the stop that lasts: 0 if it does not arm, and None if it never moved."""
    fault, supervisor, loop.judged = FAULTS[kind], loop.supervisors[name], False
    fault.inject(loop, name, rng)
    if fault.from_the_start and (objection := loop.start().get(name)):
        return {"seconds": 0.0, "metres": 0.0, "reason": objection}
    injected, origin = loop.seconds, loop.truth[name]
    began, stopped = math.inf if fault.latent else injected, None
    metres, reason = 0.0, None
    while (supervisor.armed or loop.seconds == injected) and loop.seconds < (
        stopped + WATCHED_SECONDS if stopped else injected + PATIENCE
    ):
        before = loop.seconds
        loop.step()
        pose = loop.truth[name]
        if supervisor.state in (Status.RISING, Status.WAITING) and not stopped:
            origin = pose
        moved = math.dist(pose.position, origin.position), angle_between(pose.orientation, origin.orientation)
        if moved[0] > MOVED_METRES or moved[1] > MOVED_RADIANS:
            began = min(began, before)
        metres = metres if stopped else max(metres, moved[0])
        reason = stops(loop).get(name)
        stopped = (stopped or loop.seconds) if reason else None
    seconds = max(0.0, stopped - began) if stopped else None if began == math.inf else math.inf
    return {"seconds": seconds, "metres": round(metres, 3), "reason": reason}


def in_a_fork(job: Callable[[], Result]) -> Result:
    """So that a fault befalls a copy of the match, which itself plays on."""
    context = get_context("fork")
    answers, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(job()))
    child.start()
    sender.close()
    answer = answers.recv()
    child.join()
    return answer


def play(policy: str, seconds: float, kinds: list[str], seed: int) -> dict[str, Any]:
    """Whole matches for at least that long, with one fault of each of `kinds` at a random moment."""
    rng = np.random.default_rng(seed_for(policy, seed))
    early = [kind for kind in kinds if FAULTS[kind].from_the_start]
    due = sorted((rng.uniform(0, seconds), kind) for kind in kinds if kind not in early)
    results, false_stops = [], []
    played, matches, true_stops = 0.0, 0, 0

    def attempt(loop: ControlLoop, match: int, kind: str, names: list[str]) -> None:
        name, luck = str(rng.choice(names)), np.random.default_rng(rng.integers(2**31))
        where = {"fault": kind, "policy": policy, "match": match, "robot": name, "at": round(loop.seconds, 2)}
        results.append(where | in_a_fork(lambda: inject(loop, kind, name, luck)))

    for kind in early:
        loop = new_match(policy, match := int(rng.integers(2**31)))
        attempt(loop, match, kind, list(loop.supervisors))
    while played < seconds or due:
        loop = new_match(policy, match := int(rng.integers(2**31)))
        reasons = set(loop.start().items())
        while loop.referee.state.under_way and loop.seconds < PATIENCE + loop.deployment.game.seconds:
            loop.step()
            reasons |= stops(loop).items()
            played += loop.deployment.period * (loop.referee.state.phase == "playing")
            driving = [name for name, supervisor in loop.supervisors.items() if supervisor.state is Status.DRIVING]
            if due and due[0][0] < played and driving:
                attempt(loop, match, due.pop(0)[1], driving)
        matches += 1
        true_stops += sum(reason in TRUE_STOPS for _, reason in reasons)
        false_stops += [
            {"policy": policy, "match": match, "robot": robot, "reason": reason}
            for robot, reason in sorted(reasons)
            if reason not in TRUE_STOPS
        ]
    return {
        "faults": results,
        "seconds": played,
        "matches": matches,
        "false_stops": false_stops,
        "true_stops": true_stops,
    }
