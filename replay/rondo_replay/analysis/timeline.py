"""All that happened in a match, in order of time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from rondo_core.rules import TEAM_NAMES
from rondo_replay.analysis.falls import spells_down
from rondo_replay.match.figures import Figures, rounded
from rondo_replay.match.match import Match


@dataclass(frozen=True)
class TimelineEvent:
    time: float
    kind: str
    robot: str | None = None
    detail: str = ""
    team: str | None = None
    """By default the robot's."""


def timeline(match: Match, particular: Iterable[TimelineEvent]) -> list[Figures]:
    """What any game has, with those that are `particular` to this one."""
    teams: dict[str | None, str] = {robot.name: TEAM_NAMES[robot.team] for robot in match.info.robots}
    order = {"start": 0, "end": 2}
    happenings = [*_refereed(match), *particular, *_falls(match), *_guard_stops(match), *_gaps(match)]
    return [
        {
            "time": rounded(each.time),
            "kind": each.kind,
            "team": each.team or teams.get(each.robot),
            "robot": each.robot,
            "detail": each.detail,
        }
        for each in sorted(happenings, key=lambda each: (rounded(each.time), order.get(each.kind, 1)))
    ]


def _refereed(match: Match) -> Iterator[TimelineEvent]:
    for number, episode in enumerate(match.episodes, 1):
        yield TimelineEvent(episode.start, "start", detail=f"episode {number}")
        yield from (TimelineEvent(each.time, "failure", each.robot) for each in episode.failures)
        team = episode.winner if episode.winner in TEAM_NAMES else None
        verdict = {"draw": "drawn", "nobody": "failed", None: "undecided"}.get(episode.winner, f"won by {team}")
        yield TimelineEvent(episode.end, "end", detail=verdict, team=team)


def _falls(match: Match) -> Iterator[TimelineEvent]:
    for robot in match.info.robots:
        for spell in (spell for episode in match.episodes for spell in spells_down(match, robot, episode) or ()):
            if spell.fell:
                yield TimelineEvent(spell.start, "fall", robot.name)
            if spell.end is not None:
                yield TimelineEvent(spell.end, "get-up", robot.name, f"after {spell.end - spell.start:.1f} s")


def _guard_stops(match: Match) -> Iterator[TimelineEvent]:
    for robot, steps in match.decisions.items():
        for index in np.flatnonzero(steps.stopped & (steps.fault != np.append("", steps.fault)[:-1])):
            yield TimelineEvent(steps.time[index], "guard stop", robot, steps.fault[index])


def _gaps(match: Match) -> Iterator[TimelineEvent]:
    for gap in match.gaps:
        yield TimelineEvent(gap.start, "gap", gap.body, f"no {gap.missing} for {gap.end - gap.start:,.1f} s")
    for source in match.logs.values():
        for loss in (loss for loss in source.losses if (loss.start, loss.end) != (None, None)):
            yield TimelineEvent(max(loss.start or 0.0, 0.0), "damage", detail=f"{source.path.name} {loss.cause}")
        yield from (TimelineEvent(time, "clock jump", detail=f"by {size:+,.1f} s") for time, size in source.jumps)
