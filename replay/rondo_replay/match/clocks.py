"""How far apart the clocks of a match's logs are, judged by what the logs share."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from rondo_core.log.format import Event
from rondo_core.log.reader import MatchLog
from rondo_replay.match.merge import SAME_PLACE_METRES, span, whole_poses
from rondo_replay.match.track import Track

BODIES, PROBES, VOTERS = 6, 200, 12
"""Of the bodies that two logs share, so many are compared at so many moments, and so many of those suggest offsets."""
MOVING = 0.03
"""In m/s. A body that is slower tells nothing of the time."""
LEAST_PROBES, FIT_METRES = 8, SAME_PLACE_METRES / 4
"""An offset fits if it leaves so many moments to compare, and most of them this near."""
EVENT_SECONDS = 0.25
ROBOT_SECONDS = 0.3
"""A robot hears of a start or an end within this time."""


@dataclass(frozen=True)
class Clock:
    offset: float = 0.0
    """How many seconds it was ahead of the reference."""
    basis: Literal["reference", "poses", "events"] | None = None
    """None if the log shares nothing that tells, and is taken to agree."""


def align(logs: list[MatchLog]) -> dict[Path, Clock]:
    """Move each log to the clock of the one with the most poses. Each must hold a message."""
    for log in logs:
        _align_robots(log)
    waiting = sorted(range(len(logs)), key=lambda index: -sum(map(len, logs[index].poses.values())))
    clocks = {waiting.pop(0): Clock(0.0, "reference")}
    known: dict[tuple[int, int], Clock | None] = {}
    while waiting:
        pairs = [(index, other) for index in waiting for other in clocks]
        known |= {pair: _compare(logs[pair[0]], logs[pair[1]]) for pair in pairs if pair not in known}
        found = [(index, clock) for index, other in pairs if (clock := known[index, other])]
        # The least change first: a log that agrees with one as it is need not be bent to fit another.
        index, clock = min(found, key=lambda each: abs(each[1].offset), default=(waiting[0], Clock()))
        logs[index].shift(-clock.offset)
        clocks[index] = clock
        waiting.remove(index)
    return {logs[index].path: clock for index, clock in clocks.items()}


def _align_robots(log: MatchLog) -> None:
    """A robot steps from the referee's start to its end. If both seem late or early alike, its clock is off."""
    if len(log.events) < 2 or log.events[0][1].kind != "start" or not log.events[-1][1].winner:
        return
    whistles = np.array([log.events[0][0], log.events[-1][0]])
    for robot, steps in log.decisions.items():
        late = steps.time[[0, -1]] - whistles
        if abs(offset := float(late.mean())) < ROBOT_SECONDS or np.ptp(late) > ROBOT_SECONDS:
            continue
        log.decisions[robot], log.offsets[robot] = steps.shifted(-offset), log.offsets.get(robot, 0.0) + offset
        # Its joint angles are on its clock, and so is its pose unless motion capture stamped that.
        for rows in (log.poses.get(robot), log.joints[robot].rows if robot in log.joints else None):
            if rows is not None and abs((rows[[0, -1], 0] - whistles).mean() - offset) < abs(offset) / 2:
                rows[:, 0] -= offset


def _compare(log: MatchLog, reference: MatchLog) -> Clock | None:
    shared = sorted(log.poses.keys() & reference.poses.keys(), key=lambda body: (-len(log.poses[body]), body))
    pairs = [
        (probes, Track.from_rows(whole_poses(reference, body)))
        for body in shared[:BODIES]
        if len(probes := _probes(Track.from_rows(whole_poses(log, body))))
    ]
    if sum(len(probes) for probes, _ in pairs) >= LEAST_PROBES:
        offset = _by_poses(pairs, _event_offsets(log, reference))
        return None if offset is None else Clock(offset, "poses")
    offset = _by_events(log, reference)
    return None if offset is None else Clock(offset, "events")


def _probes(track: Track) -> Track:
    """Some of its poses in motion."""
    track = track.thinned(0.1)
    moving = np.flatnonzero(track.driven & (abs(np.diff(track.position)) > MOVING * np.diff(track.time)))
    return track[moving[:: 1 + len(moving) // PROBES]]


def _by_poses(pairs: list[tuple[Track, Track]], suggested: list[float]) -> float | None:
    def misfit(offset: float) -> float:
        apart = np.concatenate([abs(track.at(probes.time - offset)[0] - probes.position) for probes, track in pairs])
        apart = apart[np.isfinite(apart)]
        return float(np.median(apart)) if len(apart) >= LEAST_PROBES else np.inf

    def refined(offset: float) -> float:
        for step in (0.05, 0.005, 0.0005):
            offset = min(offset + step * np.array(sorted(range(-8, 9), key=abs)), key=misfit)
        return offset

    if (agreeing := misfit(0.0)) < 1e-4:
        return 0.0
    best = min([refined(0.0), refined(min([0.0, *suggested, *_nearest_offsets(pairs)], key=misfit))], key=misfit)
    if agreeing <= min(FIT_METRES, 1.2 * misfit(best)):  # What is gained is noise.
        return 0.0
    return float(best) if misfit(best) <= FIT_METRES else None


def _nearest_offsets(pairs: list[tuple[Track, Track]]) -> Iterator[float]:
    """For some of the probes, the offset that puts it where the reference saw that pose most nearly."""
    for probes, track in pairs:
        for index in range(0, len(probes), 1 + len(probes) // VOTERS):
            apart = abs(track.position - probes.position[index]) + 0.1 * abs(track.heading - probes.heading[index])
            yield float(probes.time[index] - track.time[apart.argmin()])


def _event_offsets(log: MatchLog, reference: MatchLog) -> list[float]:
    """Those that would make one of its first events one of the reference's."""
    return [time - other for time, event in log.events[:3] for other, same in reference.events[:100] if same == event]


def _by_events(log: MatchLog, reference: MatchLog) -> float | None:
    """The offset under which most events agree, if no other event contradicts it."""
    if set(log.events) & set(reference.events):  # The referee's own stamps.
        return 0.0
    (first, last), best, most = span(reference), None, 1
    theirs: dict[Event, list[float]] = {}
    for time, event in reference.events:
        theirs.setdefault(event, []).append(time)
    times = {event: np.array(each) for event, each in theirs.items()}
    for offset in sorted([0.0, *_event_offsets(log, reference)], key=abs):
        due = [(time - offset, event) for time, event in log.events if event != Event(kind="end")]
        due = [(time, event) for time, event in due if first - EVENT_SECONDS <= time <= last + EVENT_SECONDS]
        errors = [min(time - times.get(event, np.array([np.inf])), key=abs) for time, event in due]
        # Any two matches that run out of time have the same start and end.
        telling = abs(offset) < (last - first) / 2 or any(event.kind not in ("start", "end") for _, event in due)
        if len(due) > most and telling and max(map(abs, errors)) <= EVENT_SECONDS:
            best, most = offset + float(np.median(errors)), len(due)
    return best
