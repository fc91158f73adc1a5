"""What a policy's memory held during a match, beside where things really were: the data that probes are fitted to."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rondo_core.controller import Decision
from rondo_core.errors import RondoError
from rondo_core.games.pursuit import PursuitRules
from rondo_core.games.soccer import SoccerRules
from rondo_core.log.format import Entrant
from rondo_core.policy_file import PolicyFile
from rondo_core.rules import BALL, RED
from rondo_replay.analysis.offline_rollout import playable, rehearse
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match
from rondo_replay.match.track import NOWHERE
from rondo_replay.perception import subjects
from rondo_replay.perception.optics import Look
from rondo_replay.perception.subjects import OPPONENT, Subject

ROBOT = "robot"
SPACING = 0.2
"""Between samples, in seconds. It is also how much a glance has to go by."""
SAME_BODY_METRES = 0.3


@dataclass(frozen=True)
class Truth:
    """Of one subject, each `[sample]`. Places are x + iy, and NaN where the log does not tell."""

    place: np.ndarray
    """The robot's own is in the arena's frame, and all others are in the robot's."""
    seen: np.ndarray | None
    """None if it makes no sense to ask."""
    last_seen: np.ndarray
    """Where it would be, had it stood still since it was last seen in this episode."""


@dataclass(frozen=True)
class ProbeDataset:
    """One robot's, in one episode."""

    episode: int
    memory: np.ndarray
    """`[sample, width]`"""
    glance: np.ndarray
    """The same, had the memory been blank `SPACING` seconds before."""
    truths: dict[str, Truth]


def recollections(match: Match, policy: PolicyFile) -> Iterator[ProbeDataset]:
    """Of the robots that the policy drove. If it drove none, of all whose place it could have taken."""
    if not isinstance(match.info.game, SoccerRules | PursuitRules):
        raise RondoError(f"{next(iter(match.logs))} is of {match.info.game.name}; probes are for soccer and pursuit")
    robots, every = playable(match, policy), max(1, round(SPACING * match.info.control_rate))
    for robot in [each for each in robots if each.policy_sha256 == policy.sha256] or robots:
        run = rehearse(match, robot, policy)
        for number, episode in enumerate(match.episodes):
            steps = np.flatnonzero(subjects.in_play(robot, episode, run.steps.time))
            if not len(taken := np.arange(every - 1, len(steps), every)):
                continue
            decisions = [decision for _, decision in run.steps[steps]]
            glances = [_glance(policy, decisions[last + 1 - every : last + 1]) for last in taken]
            truths = _truths(match, robot, policy, episode, run.steps.time[steps], decisions, taken)
            yield ProbeDataset(number, run.memory[steps[taken]], np.array(glances), truths)


def _glance(policy: PolicyFile, decisions: list[Decision]) -> np.ndarray:
    memory = policy.blank_memory(1)
    for decision in decisions:
        _, memory = policy.run({name: rows[None] for name, rows in decision.readings.items()}, memory)
    return memory[0]


def _truths(
    match: Match,
    robot: Entrant,
    policy: PolicyFile,
    episode: Episode,
    times: np.ndarray,
    decisions: list[Decision],
    taken: np.ndarray,
) -> dict[str, Truth]:
    """At the steps `taken`, from the sightings of all."""
    look = Look(match, robot, policy.spec.camera, episode, times) if policy.spec.camera else None
    own, heading = match.track(robot.name, episode).at(times)
    soccer = isinstance(match.info.game, SoccerRules)
    # Each side of a pitch looks the same to the team that attacks it.
    side = -1 if soccer and robot.team == RED else 1
    landmarks = subjects.sees_a_goal(match, look) if soccer and look else None
    last = np.full(len(times), NOWHERE) if landmarks is None else _last_seen(Subject(own, landmarks))
    truths = {ROBOT: Truth(side * own[taken], None if landmarks is None else landmarks[taken], side * last[taken])}
    others = [(BALL, BALL, subjects.ball(match, episode, times, look))] if soccer else []
    others.append((OPPONENT, "opponents", subjects.nearest_opponent(match, robot, episode, times, look)))
    for name, reading, subject in others:
        offset = (subject.place - own) * heading.conj()
        if not look:
            subject = Subject(subject.place, _in_readings(decisions, reading, offset))
        last = (_last_seen(subject) - own) * heading.conj()
        truths[name] = Truth(offset[taken], subject.seen[taken], last[taken])
    return truths


def _in_readings(decisions: list[Decision], reading: str, offsets: np.ndarray) -> np.ndarray:
    """Without a camera, a body is seen when the set that holds its kind has a row for it."""
    sets = (decision.readings[reading] for decision in decisions)
    near = (rows[abs(rows[:, :2] @ [1, 1j] - at) < SAME_BODY_METRES] for rows, at in zip(sets, offsets, strict=True))
    return np.array([(rows[:, -1] > 0.5).any() for rows in near])


def _last_seen(subject: Subject) -> np.ndarray:
    latest = np.maximum.accumulate(np.where(subject.seen, np.arange(len(subject.seen)), -1))
    return np.append(subject.place, NOWHERE)[latest]
