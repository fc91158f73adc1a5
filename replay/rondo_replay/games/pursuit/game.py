"""Captures, and the pressure that led to them."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import cast

import numpy as np

from rondo_core.games.pursuit import PursuitRules
from rondo_core.rules import BLUE, RED
from rondo_replay.analysis.timeline import TimelineEvent
from rondo_replay.analysis.trend import Curve, Trend, trend_times
from rondo_replay.drawing.charts import PathMap, episode_map, sample_robots
from rondo_replay.games.base import GameReplay
from rondo_replay.games.pursuit.pressure import Pressure, pressures
from rondo_replay.games.pursuit.view import ArenaView
from rondo_replay.match.episodes import Episode
from rondo_replay.match.figures import Figures, counted, counts, mean, ratio, rounded

MOST_CURVES = 8
"""With more pursuers than this, only the nearest one's distance is drawn."""


class PursuitReplay(GameReplay):
    page = "pursuit"
    view = ArenaView

    def match_figures(self) -> Figures:
        times = [_time_to_capture(episode) for episode in self.match.episodes if episode.winner == "blue"]
        captured = [len(episode.captured_at()) for episode in self.match.episodes if episode.winner]
        return {
            "mean_seconds_to_capture": mean(times),
            "captured_fraction": ratio(sum(captured), len(captured) * len(self.match.team(RED))),
            **_pressure_figures(list(pressures(self.match).values())),
        }

    def episode_figures(self, episode: Episode) -> Figures:
        return {
            "captured_fraction": ratio(len(episode.captured_at()), len(self.match.team(RED))),
            "captures": [
                {"seconds": rounded(each.time - episode.start), "pursuer": each.pursuer, "evader": each.evader}
                for each in episode.captures
            ],
            **_pressure_figures([pressures(self.match)[episode]]),
        }

    def robot_figures(self) -> dict[str, Figures]:
        captures = Counter(capture.pursuer for episode in self.match.episodes for capture in episode.captures)
        misses = [miss for each in pressures(self.match).values() for miss in each.near_misses or ()]
        near = Counter(name for miss in misses for name in (miss.pursuer, miss.evader))
        return {
            name: {"captures": captures[name], "near_misses": near[name] if len(self.match.tracks[name]) else None}
            for name in self.match.info.members("robots")
        }

    def happenings(self) -> Iterator[TimelineEvent]:
        for episode, pressure in pressures(self.match).items():
            for each in episode.captures:
                yield TimelineEvent(each.time, "capture", each.pursuer, f"of {each.evader or 'an evader'}", "blue")
            for miss in pressure.near_misses or ():
                yield TimelineEvent(miss.time, "near miss", miss.pursuer, f"{miss.distance:.2f} m from {miss.evader}")

    def remarks(self, statistics: Figures) -> list[str]:
        seconds, share = statistics["mean_seconds_to_capture"], statistics["captured_fraction"]
        parts = [] if seconds is None else [f"mean time to capture {seconds:.1f} s"]
        if share is not None and statistics["teams"][1] > 1:
            parts.append(f"{share:.1%} of evaders captured")
        if (misses := statistics["near_misses"]) is not None:
            parts.append(f"encirclement {statistics['encirclement']:.0%}, {counted(misses, 'near miss')}")
        return parts

    def outcome(self, episode: Figures) -> str:
        captures, failures = episode["captures"], counts(failure=len(episode["failures"]))
        if episode["winner"] == "blue" and len(captures) == 1 and captures[0]["pursuer"]:
            return ", ".join([f"captured by {captures[0]['pursuer']} in {captures[0]['seconds']:.1f} s", *failures])
        escape = "won by red after" if captures else "escaped for"
        verdict = {"blue": "won by blue in", "red": escape}.get(episode["winner"], "undecided after")
        return ", ".join([f"{verdict} {episode['seconds']:.1f} s", *counts(capture=len(captures)), *failures])

    def paths(self, episode: Episode) -> PathMap:
        return episode_map(self.match, episode, marked=episode.captured_at())

    def trend(self, episode: Episode) -> Trend:
        blues, reds, failed_at = self.match.team(BLUE), self.match.team(RED), episode.failed_at()
        curves = [Curve("red captured", "aim", _share(episode, list(episode.captured_at().values()), len(reds)))]
        if failures := [failed_at[robot.name] for robot in blues if robot.name in failed_at]:
            curves.append(Curve("blue failed", "failures", _share(episode, failures, len(blues))))
        return Trend(episode.seconds, "0", "100%", curves)

    def distances(self, episode: Episode) -> Trend:
        """From each pursuer to the nearest free evader, with the least of those and the capture radius."""
        match = self.match
        times, position = sample_robots(match, episode)
        captured_at, failed_at = episode.captured_at(), episode.failed_at()
        pursuers = position[[robot.team == BLUE for robot in match.info.robots]]
        for robot, places in zip(match.team(BLUE), pursuers, strict=True):
            places[times > failed_at.get(robot.name, np.inf)] = np.nan
        distance = np.full(pursuers.shape, np.nan)
        for robot, evader in zip(match.info.robots, position, strict=True):
            if robot.team == RED:
                free = times <= captured_at.get(robot.name, np.inf)
                distance = np.fmin(distance, np.where(free, abs(pursuers - evader), np.nan))
        nearest = np.fmin.reduce(distance, axis=0, initial=np.nan)
        each = distance if len(distance) <= MOST_CURVES else distance[:0]
        capture_radius = cast(PursuitRules, match.info.game).capture_radius
        metres = math.ceil(np.fmax.reduce([capture_radius, *nearest, *each.ravel()]))
        curves = [
            Curve("capture radius", "capture", np.full(2, capture_radius / metres)),
            *(Curve(robot.name, "each", own / metres) for robot, own in zip(match.team(BLUE), each, strict=False)),
            Curve("nearest", "nearest", nearest / metres),
        ]
        return Trend(episode.seconds, "0", f"{metres} m", curves)


def _share(episode: Episode, moments: list[float], total: int) -> np.ndarray:
    """At each of `trend_times`, the share of `total` things that have happened, given when each did."""
    return np.searchsorted(np.sort(moments), trend_times(episode), "right") / max(total, len(moments), 1)


def _pressure_figures(episodes: list[Pressure]) -> Figures:
    closed = np.concatenate([each.encirclement[np.isfinite(each.encirclement)] for each in episodes])
    misses = [len(each.near_misses) for each in episodes if each.near_misses is not None]
    return {
        "encirclement": mean(closed),
        "encirclement_at_capture": mean([share for each in episodes for share in each.at_capture]),
        "surrounded_share": mean(closed > 0.5),
        "near_misses": sum(misses) if misses else None,
    }


def _time_to_capture(episode: Episode) -> float:
    return (episode.captures[-1].time if episode.captures else episode.end) - episode.start
