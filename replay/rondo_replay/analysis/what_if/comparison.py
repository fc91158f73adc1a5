"""Where a policy's commands differ from the logged ones. The fields of the results are public, as JSON."""

from dataclasses import dataclass

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.log.format import Entrant
from rondo_core.policy_file import PolicyFile
from rondo_replay.analysis.offline_rollout import playable, rehearse, spec_for
from rondo_replay.analysis.verification import TOLERANCE
from rondo_replay.match.figures import rounded
from rondo_replay.match.match import Match

NOTABLE = 0.1
"""A step differs if some column does by more than this share of its range."""
MOMENTS, APART_SECONDS = 5, 2.0


@dataclass(frozen=True)
class Trace:
    """One robot's commands, each `[step, column]`."""

    robot: Entrant
    time: np.ndarray
    logged: np.ndarray
    other: np.ndarray
    columns: tuple[str, ...]
    units: tuple[str, ...]
    ranges: np.ndarray
    """`[column]`: from the lowest command that the policy may give to the highest."""
    skipped: int
    stopped: int

    @property
    def shares(self) -> np.ndarray:
        """The differences over the ranges. A command that is not finite differs by a whole range."""
        return np.nan_to_num(abs(self.other - self.logged) / self.ranges, nan=1, posinf=1)

    @property
    def difference(self) -> np.ndarray:
        """`[step]`: the largest of `shares`."""
        return self.shares.max(1)


@dataclass(frozen=True)
class Column:
    name: str
    unit: str
    mean_difference: float
    max_difference: float


@dataclass(frozen=True)
class RobotComparison:
    name: str
    player: str | None
    """What drove it in the match."""
    steps: int
    steps_skipped: int
    steps_stopped: int
    differing_share: float
    mean_difference: float
    columns: list[Column]


@dataclass(frozen=True)
class Moment:
    robot: str
    time: float
    episode: int | None
    """From 1; None between episodes."""
    difference: float
    column: str
    """The one that differs most."""
    unit: str
    logged: float
    other: float


@dataclass(frozen=True)
class Comparison:
    policy: str
    policy_sha256: str
    identical: bool
    """Whether every step is within verification's tolerance."""
    robots: list[RobotComparison]
    moments: list[Moment]
    """The largest differences, some seconds apart, the largest first."""


def traces(match: Match, policy: PolicyFile) -> list[Trace]:
    """Of every robot whose place the policy could have taken. There is at least one."""
    found, command = [], policy.spec.outputs[0]
    for robot in playable(match, policy):
        run, limits = rehearse(match, robot, policy), spec_for(match, robot, policy).limits
        logged = [step.command for _, step in run.steps]
        if {len(each) for each in logged} - {len(command.columns)} or robot.joints not in ((), command.columns):
            raise RondoError(f"{policy.path} commands {', '.join(command.columns)}, and {robot.name!r} logged others")
        if logged:
            columns = command.columns, command.unit, np.subtract(limits.high, limits.low)
            found.append(
                Trace(robot, run.steps.time, np.array(logged), run.commands, *columns, run.skipped, run.stopped)
            )
    if not found:
        raise RondoError(f"{next(iter(match.logs))} has no step to compare; that takes readings from a policy's step 0")
    return found


def compare(match: Match, policy: PolicyFile, found: list[Trace]) -> Comparison:
    identical = all((abs(trace.other - trace.logged) <= TOLERANCE).all() for trace in found)
    moments = sorted((each for trace in found for each in _moments(match, trace)), key=lambda each: -each.difference)
    return Comparison(policy.path.name, policy.sha256, identical, list(map(_robot, found)), moments[:MOMENTS])


def _robot(trace: Trace) -> RobotComparison:
    apart = (trace.shares * trace.ranges).T
    return RobotComparison(
        name=trace.robot.name,
        player=trace.robot.player or None,
        steps=len(trace.time),
        steps_skipped=trace.skipped,
        steps_stopped=trace.stopped,
        differing_share=rounded((trace.difference > NOTABLE).mean()),
        mean_difference=rounded(trace.difference.mean()),
        columns=[
            Column(name, unit, rounded(own.mean()), rounded(own.max()))
            for name, unit, own in zip(trace.columns, trace.units, apart, strict=True)
        ],
    )


def _moments(match: Match, trace: Trace) -> list[Moment]:
    shares, moments = trace.shares, list[Moment]()
    shares[shares * trace.ranges <= TOLERANCE] = 0
    while len(moments) < MOMENTS and shares.any():
        step, column = map(int, np.unravel_index(shares.argmax(), shares.shape))
        time, name, unit = trace.time[step], trace.columns[column], trace.units[column]
        episode = next((n for n, each in enumerate(match.episodes, 1) if each.start <= time < each.end), None)
        logged, other = (rounded(np.nan_to_num(values[step, column])) for values in (trace.logged, trace.other))
        difference = rounded(shares[step, column])
        moments.append(Moment(trace.robot.name, rounded(time), episode, difference, name, unit, logged, other))
        shares[abs(trace.time - time) < APART_SECONDS] = 0
    return moments
