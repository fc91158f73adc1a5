"""Whether a policy file, fed a robot's logged readings, gives that robot's logged commands."""

from dataclasses import dataclass

import numpy as np

from rondo_core.controller import Decision
from rondo_core.errors import RondoError
from rondo_core.guard import Guard, GuardSettings
from rondo_core.log.format import SWARM_ROBOTS, Entrant
from rondo_core.policy_file import PolicyFile
from rondo_replay.match import Match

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
    differences = [each for robot in robots for each in _repeat(match, robot.name, policy, result)]
    result.steps_checked = len(differences)
    result.passed = bool(differences) and not result.steps_mismatched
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


def _repeat(match: Match, robot: str, policy: PolicyFile, result: Verification) -> list[float]:
    """The difference at each step that can be checked. The other steps are counted in `result`."""
    differences = []
    memory, next_step = policy.blank_memory(1), 0
    team = next(each.team for each in match.info.robots if each.name == robot)
    spec = policy.spec.for_shirt([each.name for each in match.info.robots if each.team == team].index(robot))
    guard, period = Guard(spec.limits, match.info.arena, GuardSettings()), 1 / spec.control_rate
    for time, decision in match.decisions[robot]:
        if decision.fault:
            result.steps_stopped += 1
            next_step = 0
            continue
        if decision.step not in (0, next_step) or not decision.readings:
            result.steps_skipped += 1
            next_step = 0
            continue
        if decision.step == 0:
            memory = policy.blank_memory(1)
        _require_readings(decision, robot, policy)
        command, memory = policy.run({name: rows[None] for name, rows in decision.readings.items()}, memory)
        # The log holds the command that was sent, which is after the guard's limits.
        command = guard.limit(command[0], decision.readings.get("last_command", command[0]), period)
        differences.append(float(abs(command - decision.command).max()))
        next_step = decision.step + 1
        if not differences[-1] <= TOLERANCE:
            result.steps_mismatched += 1
            if result.first_mismatch is None or time < result.first_mismatch.time:
                result.first_mismatch = Mismatch(robot, round(time, 3), decision.step)
    return differences


def _require_readings(decision: Decision, robot: str, policy: PolicyFile) -> None:
    for signal in policy.spec.readings:
        values = decision.readings.get(signal.name)
        if values is None:
            problem = "which the log lacks"
        elif values.shape[signal.is_set :] != signal.shape[signal.is_set :]:
            problem = f"of shape {signal.shape}, but the log has {values.shape}"
        else:
            continue
        raise RondoError(f"{policy.path} reads '{signal.name}', {problem} for {robot!r}; name the policy that played")
