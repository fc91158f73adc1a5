"""Pursuit's own figures."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from rondo_core.rules import RED
from rondo_replay.analysis.timeline import TimelineEvent
from rondo_replay.games.pursuit.pressure import Pressure, pressures
from rondo_replay.match.episodes import Episode
from rondo_replay.match.figures import Figures, mean, ratio, rounded
from rondo_replay.match.match import Match


def match_figures(match: Match) -> Figures:
    times = [_time_to_capture(episode) for episode in match.episodes if episode.winner == "blue"]
    captured = [len(episode.captured_at()) for episode in match.episodes if episode.winner]
    return {
        "mean_seconds_to_capture": mean(times),
        "captured_fraction": ratio(sum(captured), len(captured) * len(match.team(RED))),
        **_pressure_figures(list(pressures(match).values())),
    }


def episode_figures(match: Match, episode: Episode) -> Figures:
    return {
        "captured_fraction": ratio(len(episode.captured_at()), len(match.team(RED))),
        "captures": [
            {"seconds": rounded(each.time - episode.start), "pursuer": each.pursuer, "evader": each.evader}
            for each in episode.captures
        ],
        **_pressure_figures([pressures(match)[episode]]),
    }


def robot_figures(match: Match) -> dict[str, Figures]:
    captures = Counter(capture.pursuer for episode in match.episodes for capture in episode.captures)
    misses = [miss for each in pressures(match).values() for miss in each.near_misses or ()]
    near = Counter(name for miss in misses for name in (miss.pursuer, miss.evader))
    return {
        robot.name: {
            "captures": captures[robot.name],
            "near_misses": near[robot.name] if len(match.tracks[robot.name]) else None,
        }
        for robot in match.info.robots
    }


def happenings(match: Match) -> Iterator[TimelineEvent]:
    for episode, pressure in pressures(match).items():
        for each in episode.captures:
            yield TimelineEvent(each.time, "capture", each.pursuer, f"of {each.evader or 'an evader'}", "blue")
        for miss in pressure.near_misses or ():
            yield TimelineEvent(miss.time, "near miss", miss.pursuer, f"{miss.distance:.2f} m from {miss.evader}")


def _pressure_figures(episodes: list[Pressure]) -> Figures:
    closed = np.concatenate([each.encirclement[np.isfinite(each.encirclement)] for each in episodes])
    at_capture = [share for each in episodes for share in each.at_capture]
    misses = [len(each.near_misses) for each in episodes if each.near_misses is not None]
    return {
        "encirclement": ratio(closed.sum(), len(closed)),
        "encirclement_at_capture": mean(at_capture),
        "surrounded_share": ratio((closed > 0.5).sum(), len(closed)),
        "near_misses": sum(misses) if misses else None,
    }


def _time_to_capture(episode: Episode) -> float:
    return (episode.captures[-1].time if episode.captures else episode.end) - episode.start
