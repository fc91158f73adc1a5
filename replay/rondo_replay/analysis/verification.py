"""Whether a policy file, fed a robot's logged readings, gives that robot's logged commands."""

from dataclasses import dataclass

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.log.format import SWARM_ROBOTS, Entrant
from rondo_core.policy_file import PolicyFile
from rondo_replay.analysis.offline_rollout import rehearse
from rondo_replay.match.match import Match

TOLERANCE = 1e-5


@dataclass(frozen=True)
class Mismatch:
    robot: str
    time: float
    step: int


@dataclass
class Verification:
    """Its fields are public, as the JSON's `verification`."""

    policy_sha256: str
    hash_matches: bool | None
    """None if the log names no hash."""
    robots: list[str]
    unchecked: dict[str, str | None]
    """The match's other robots, and what drove each, if the log says."""
    passed: bool = False
    tolerance: float = TOLERANCE
    steps_checked: int = 0
    steps_mismatched: int = 0
    steps_skipped: int = 0
    """Those whose memory cannot be rebuilt, because an earlier step or its readings are missing."""
    steps_stopped: int = 0
    """Those where the command was the guard's and not the policy's."""
    max_difference: float | None = None
    """None if nothing was checked, or if a command was not finite."""
    first_mismatch: Mismatch | None = None


def verify(match: Match, policy: PolicyFile) -> Verification:
    if match.info.swarm and not any(match.decisions.values()):
        raise RondoError(
            f"{next(iter(match.logs))} has no readings or commands to verify: `rondo play` logs only poses and events "
            f"of a match with over {SWARM_ROBOTS} robots, and this has {len(match.info.robots):,}; "
            "verify one with smaller teams"
        )
    robots, hash_matches = _drivers(match, policy.sha256)
    names = [robot.name for robot in robots]
    unchecked = {robot.name: robot.player or None for robot in match.info.robots if robot.name not in names}
    result = Verification(policy.sha256, hash_matches, names, unchecked)
    differences, mismatches = [], []
    for robot in robots:
        run = rehearse(match, robot, policy)
        result.steps_skipped += run.skipped
        result.steps_stopped += run.stopped
        for (time, decision), command in zip(run.steps, run.commands, strict=True):
            differences.append(float(abs(command - decision.command).max()))
            if not differences[-1] <= TOLERANCE:
                mismatches.append(Mismatch(robot.name, round(time, 3), decision.step))
    result.steps_checked, result.steps_mismatched = len(differences), len(mismatches)
    result.first_mismatch = min(mismatches, key=lambda each: each.time, default=None)
    result.passed = bool(differences) and not mismatches
    if differences and np.isfinite(differences).all():
        result.max_difference = max(differences)
    return result


def _drivers(match: Match, sha256: str) -> tuple[list[Entrant], bool | None]:
    """The robots that this file drove. If the log says it drove none, all that any policy drove."""
    if own := [robot for robot in match.info.robots if robot.policy_sha256 == sha256]:
        return [robot for robot in own if match.decisions[robot.name]], True
    driven = [
        robot for robot in match.info.robots if robot.player != "scripted" and match.decisions[robot.name].has().any()
    ]
    return driven, False if any(robot.policy_sha256 for robot in match.info.robots) else None
