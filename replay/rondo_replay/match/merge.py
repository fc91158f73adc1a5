"""Several logs of one match, as one. Each may repeat the others' poses and events, a little early or late."""

import bisect

import numpy as np

from rondo_core.errors import RondoError
from rondo_core.log.format import Entrant, Event, MatchInfo
from rondo_core.log.match_log import JointStates, MatchLog, by_name
from rondo_core.log.steps import Steps
from rondo_core.rules import BLUE
from rondo_replay.match.track import Track

SAME_EVENT_SECONDS = 0.5
SAME_PLACE_METRES = 0.1
COVERED_SECONDS = 0.15
"""A pose this near in time to both neighbours from a fuller log adds only that log's difference in delay."""


def span(log: MatchLog) -> tuple[float, float]:
    """The first and last time in a log that holds a message."""
    series = [rows[:, 0] for rows in (*log.poses.values(), *(joints.rows for joints in log.joints.values()))]
    series += [steps.time for steps in log.decisions.values()]
    times = [time for each in series for time in (each.min(), each.max())]
    times += [time for time, _ in (*log.events, *log.beliefs)]
    return float(min(times)), float(max(times))


def merge_info(logs: list[MatchLog]) -> MatchInfo:
    """The match's description. A robot's own log may be the only one that knows what drove it."""
    if all(log.inferred for log in logs):
        return _inferred_info([log.info for log in logs])
    logs = [log for log in logs if not log.inferred]
    first = logs[0]
    robots: dict[str, tuple[MatchLog, Entrant]] = {}
    for log in logs:
        for key in ("source", "game", "arena", "seed"):
            if getattr(log.info, key) != getattr(first.info, key):
                raise _different_matches(first, log, f"they differ in '{key}'")
        if _roster(log) != _roster(first):
            raise _different_matches(first, log, "they list different robots")
        for robot in log.info.robots:
            source, known = robots.setdefault(robot.name, (log, robot))
            if known.policy_sha256 and robot.policy_sha256 not in (None, known.policy_sha256):
                raise _different_matches(source, log, f"they give {robot.name!r} different policies")
            if not known.policy_sha256 and (robot.policy_sha256 or not known.player):
                robots[robot.name] = log, robot
    # Each team's logs may hold its own policy's recipe. Blue's is taken, whichever log was named first.
    blues = [log for log, robot in robots.values() if robot.policy_sha256 and robot.team == BLUE]
    recipe = next((log.info.recipe for log in (*blues, *logs) if log.info.recipe), {})
    # Likewise, only some logs may know what kind of robot it is.
    listed = [robot for log in logs for robot in log.info.robots]
    models = {robot.name: robot.model for robot in listed if robot.model}
    joints = {robot.name: robot.joints for robot in listed if robot.joints}
    holonomic = {robot.name for robot in listed if robot.holonomic}
    entrants = tuple(
        robot.model_copy(
            update={"model": models.get(name, ""), "joints": joints.get(name, ()), "holonomic": name in holonomic}
        )
        for name, (_, robot) in robots.items()
    )
    return first.info.model_copy(update={"robots": entrants, "recipe": recipe})


def require_overlap(logs: list[MatchLog]) -> None:
    """Logs of one match leave no time between them that none covers."""
    spans = sorted(((*span(log), log) for log in logs), key=lambda entry: entry[0])
    _, reach, furthest = spans[0]
    for start, end, log in spans[1:]:
        if start > reach:
            reason = f"the second begins {start - reach:,.1f} s after the first ends, and nothing in them agrees"
            raise _different_matches(furthest, log, reason)
        if end > reach:
            reach, furthest = end, log


def merge_poses(logs: list[MatchLog], body: str) -> np.ndarray:
    """`Track`'s rows, from the log with the most poses of the body, its gaps filled from the others."""
    holders = sorted((log for log in logs if body in log.poses), key=lambda log: -len(log.poses[body]))
    rows = whole_poses(holders[0], body) if holders else np.empty((0, 9))
    for log in holders[1:]:
        known, extra = Track.from_rows(rows), whole_poses(log, body)
        places = extra[:, 1] + 1j * extra[:, 2]
        apart = abs(known.at(extra[:, 0])[0] - places)
        repeated, covered = _coverage(known.time, extra[:, 0])
        compared = apart[covered & np.isfinite(apart)]
        # Every simulation's clock starts at 0, and its poses are exact, so any difference there tells.
        inexact = log.info.source == "simulation" and not np.isin(places[repeated], known.position).all()
        if inexact or (len(compared) and np.median(compared) > SAME_PLACE_METRES):
            raise _different_matches(holders[0], log, f"they put {body!r} in different places at one time")
        rows = np.concatenate([rows, extra[~covered]])
    return rows


def merge_joints(logs: list[MatchLog], robot: str) -> JointStates:
    """In order of time, merged as poses are."""
    holders = sorted((log.joints[robot] for log in logs if robot in log.joints), key=lambda each: -len(each.rows))
    names = tuple(dict.fromkeys(name for each in holders for name in each.names))
    rows = np.empty((0, 1 + len(names)))
    for each in holders:
        extra = np.column_stack([each.rows[:, 0], by_name(each.rows[:, 1:], each.names, names)])
        rows = np.concatenate([rows, extra[~_coverage(rows[:, 0], extra[:, 0])[1]]])
        rows = rows[np.argsort(rows[:, 0], kind="stable")]
    return JointStates(names, rows)


def merge_events(logs: list[MatchLog]) -> list[tuple[float, Event]]:
    merged: list[tuple[float, Event]] = []
    for log in sorted(logs, key=lambda log: -len(log.events)):
        # Each known event accounts for one repeat, so that two short episodes stay two.
        unclaimed: dict[Event, list[float]] = {}
        for time, event in merged:
            unclaimed.setdefault(_bare(event), []).append(time)
        for time, event in _match_events(log, logs):
            times = unclaimed.get(_bare(event), [])
            index = bisect.bisect_left(times, time - SAME_EVENT_SECONDS)
            if index < len(times) and times[index] <= time + SAME_EVENT_SECONDS:
                del times[index]
            else:
                merged.append((time, event))
        merged.sort(key=lambda entry: entry[0])
    sceneries = {time: event for log in logs for time, event in log.events if event.scenery}
    return [(time, sceneries.get(time, event) if event.kind == "start" else event) for time, event in merged]


def _bare(event: Event) -> Event:
    """Only a simulated team's log has the scenery, and not each robot's."""
    return event.model_copy(update={"scenery": None}) if event.scenery else event


def merge_decisions(logs: list[MatchLog], robot: str) -> Steps:
    """In the order written, which is the order that memory was carried in. The fullest log's gaps are filled."""
    holders = [log.decisions[robot] for log in logs if robot in log.decisions]
    merged, *others = sorted(holders, key=lambda steps: (-steps.has().sum(), -len(steps))) or [Steps()]
    near = 0.5 / logs[0].info.control_rate
    for steps in others:
        edges = np.concatenate([[-np.inf], np.sort(merged.time), [np.inf]])
        after = np.searchsorted(edges, steps.time)
        if (new := np.minimum(edges[after] - steps.time, steps.time - edges[after - 1]) > near).any():
            merged = Steps.joined([merged, steps[new]])
            merged = merged[np.argsort(merged.time, kind="stable")]
    return merged


def _inferred_info(infos: list[MatchInfo]) -> MatchInfo:
    """Each robot's own bag may show only part of the match."""
    robots = {robot.name: robot for info in infos for robot in info.robots}
    robots |= {robot.name: robot for info in infos for robot in info.robots if robot.player or robot.joints}
    fullest = max(infos, key=lambda info: (len(info.game.area(info.arena).equipment), info.arena.obstacles))
    size = tuple(np.max([info.arena.size for info in infos], 0).tolist())
    entrants = tuple(sorted(robots.values(), key=lambda robot: robot.team))
    return fullest.model_copy(update={"robots": entrants, "arena": fullest.arena.model_copy(update={"size": size})})


def whole_poses(log: MatchLog, body: str) -> np.ndarray:
    return np.hstack([log.poses[body], log.attitudes[body]])


def _coverage(known: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which of `times` are among the sorted `known` ones, and which are at least closely between two."""
    edges = np.concatenate([[-np.inf], known, [np.inf]])
    after = np.searchsorted(edges, times)
    repeated = edges[after] == times
    return repeated, repeated | (edges[after] - edges[after - 1] <= COVERED_SECONDS)


def _match_events(log: MatchLog, logs: list[MatchLog]) -> list[tuple[float, Event]]:
    """A node that leaves early closes its log with an undecided end, which is not the end of the episode."""
    if not log.events or log.events[-1][1] != Event(kind="end"):
        return log.events
    left = log.events[-1][0]
    for other in logs:
        kinds = [event.kind for time, event in other.events if time <= left]
        if kinds and kinds[-1] != "end" and span(other)[1] > left:
            return log.events[:-1]
    return log.events


def _roster(log: MatchLog) -> set[tuple[str, int]]:
    return {(robot.name, robot.team) for robot in log.info.robots}


def _different_matches(one: MatchLog, other: MatchLog, reason: str) -> RondoError:
    return RondoError(f"{one.path} and {other.path} are logs of different matches: {reason}; replay them one at a time")
