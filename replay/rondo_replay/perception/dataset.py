"""What a policy's memory held during a match, beside where things really were: the data that probes are fitted to."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rondo_core.controller import Decision
from rondo_core.errors import RondoError
from rondo_core.log.format import Entrant
from rondo_core.policy_file import PolicyFile
from rondo_core.rules import RED
from rondo_replay.analysis.offline_rollout import playable, rehearse
from rondo_replay.games import game_of
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match
from rondo_replay.match.track import NOWHERE
from rondo_replay.perception import subjects
from rondo_replay.perception.optics import Look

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
    if not game_of(match).can_be_probed:
        raise RondoError(f"{next(iter(match.logs))} is of {match.info.game.name}, for which there are no probes")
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
    # Each side of a pitch looks the same to the team that attacks it.
    side = -1 if match.info.game.sides_alike and robot.team == RED else 1
    truths = {ROBOT: Truth(side * own[taken], None, np.full(len(taken), NOWHERE))}
    if look and (landmarks := game_of(match).landmarks()):
        seen = subjects.sees_any(look, landmarks)
        truths[ROBOT] = Truth(side * own[taken], seen[taken], side * _last_seen(own, seen)[taken])
    for subject in subjects.of_robot(match, robot, episode, times, look):
        offset = (subject.place - own) * heading.conj()
        seen = subject.seen if look else _in_readings(decisions, subject.reading, offset)
        last = (_last_seen(subject.place, seen) - own) * heading.conj()
        truths[subject.name] = Truth(offset[taken], seen[taken], last[taken])
    return truths


def _in_readings(decisions: list[Decision], reading: str, offsets: np.ndarray) -> np.ndarray:
    """Without a camera, a body is seen when the set that holds its kind has a row for it."""
    sets = (decision.readings.get(reading, np.empty((0, 5))) for decision in decisions)
    near = (rows[abs(rows[:, :2] @ [1, 1j] - at) < SAME_BODY_METRES] for rows, at in zip(sets, offsets, strict=True))
    return np.array([(rows[:, -1] > 0.5).any() for rows in near])


def _last_seen(place: np.ndarray, seen: np.ndarray) -> np.ndarray:
    latest = np.maximum.accumulate(np.where(seen, np.arange(len(seen)), -1))
    return np.append(place, NOWHERE)[latest]
