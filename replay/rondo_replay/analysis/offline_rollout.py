"""A policy run again on one robot's logged readings, with its memory carried along as it was onboard."""

from dataclasses import dataclass

import numpy as np

from rondo_core.controller import Decision
from rondo_core.errors import RondoError
from rondo_core.guard import Guard, GuardSettings, held_back
from rondo_core.log.format import SWARM_ROBOTS, Entrant
from rondo_core.log.steps import Steps
from rondo_core.policy_file import Limits, PolicyFile, PolicySpec
from rondo_core.rules import TEAM_NAMES
from rondo_replay.match.match import Match

AT_THE_LIMIT = 1e-5
"""A command that was slowed to a limit is within this share of it."""


@dataclass(frozen=True)
class OfflineRollout:
    """Arrays are `[step, ...]`, over the steps that could be repeated."""

    steps: Steps
    commands: np.ndarray
    """After the guard's limits, like the logged ones."""
    memory: np.ndarray
    """After each step."""
    skipped: int
    """Steps whose memory cannot be rebuilt, because an earlier step or its readings are missing."""
    stopped: int
    """Steps where the logged command was the guard's."""


def rehearse(match: Match, robot: Entrant, policy: PolicyFile, steps: Steps | None = None) -> OfflineRollout:
    """Over some of its `steps`, or all."""
    spec = spec_for(match, robot, policy)
    guard = Guard(_limits_in_force(spec.limits, match.decisions[robot.name]), match.info.arena, GuardSettings())
    period = 1 / spec.control_rate
    repeated, commands, memories = [], [], []
    memory, next_step, skipped, stopped = policy.blank_memory(1), 0, 0, 0
    steps = match.decisions[robot.name] if steps is None else steps
    for index, (_, decision) in enumerate(steps):
        if decision.fault or decision.step not in (0, next_step) or not decision.readings:
            stopped, skipped, next_step = stopped + bool(decision.fault), skipped + (not decision.fault), 0
            continue
        _require_readings(decision, robot, policy)
        readings = {name: rows[None] for name, rows in decision.readings.items()}
        command, memory = policy.run(readings, memory if decision.step else policy.blank_memory(1))
        limited = guard.limit(command[0], decision.readings.get("last_command", command[0]), period)
        commands.append(held_back(limited, spec.limits, decision.readings))
        repeated.append(index)
        memories.append(memory[0])
        next_step = decision.step + 1
    return OfflineRollout(steps[np.array(repeated, int)], np.array(commands), np.array(memories), skipped, stopped)


def _limits_in_force(limits: Limits, steps: Steps) -> Limits:
    """Without the real wheels' limit if the robot was not held to it: it was sped up, or the log is an older one.

    A guard leaves commands at that limit, never beyond. Counting both keeps one damaged step from deciding.
    """
    twists = [decision.command for _, decision in steps if not decision.fault and decision.command.shape == (2,)]
    if not (limits.wheels and twists):
        return limits
    excess = limits.wheels.effort(np.array(twists)) - 1
    return limits.with_wheels(None) if (excess > AT_THE_LIMIT).sum() > (abs(excess) <= AT_THE_LIMIT).sum() else limits


def spec_for(match: Match, robot: Entrant, policy: PolicyFile) -> PolicySpec:
    return policy.spec.for_shirt(match.team(robot.team).index(robot))


def playable(match: Match, policy: PolicyFile) -> list[Entrant]:
    """The robots whose place the policy could have taken, and that logged what it reads. There is at least one."""
    robots, refusals = [], []
    for robot in match.info.robots:
        steps = match.decisions[robot.name]
        if sensed := steps[steps.has() & (steps.fault == "")]:
            try:
                spec = spec_for(match, robot, policy)
                spec.require_place(match.info.game.name, TEAM_NAMES[robot.team], match.info.control_rate, policy.path)
                spec.require_robot(robot.model or spec.robot, policy.path)
                _require_readings(sensed[0][1], robot, policy)
                robots.append(robot)
            except RondoError as refusal:
                refusals.append(refusal)
    if robots:
        return robots
    if refusals:
        raise refusals[0]
    raise RondoError(
        f"{next(iter(match.logs))} has no readings to run a policy on; only robots that a policy drove log them, "
        f"and in simulation only in a match of up to {SWARM_ROBOTS}"
    )


def _require_readings(decision: Decision, robot: Entrant, policy: PolicyFile) -> None:
    for signal in policy.spec.readings:
        values = decision.readings.get(signal.name)
        if values is None:
            problem = "which the log lacks"
        elif values.ndim != len(signal.shape) or values.shape[signal.is_set :] != signal.shape[signal.is_set :]:
            problem = f"of shape {signal.shape}, but the log has {values.shape}"
        else:
            continue
        raise RondoError(
            f"{policy.path} reads '{signal.name}', {problem} for {robot.name!r}; "
            "name a policy with the senses of the one that played"
        )
