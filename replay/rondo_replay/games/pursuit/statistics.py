"""Pursuit's own figures."""

from collections import Counter

from rondo_core.rules import RED
from rondo_replay.episodes import Episode
from rondo_replay.figures import Figures, ratio, rounded
from rondo_replay.match import Match


def match_figures(match: Match) -> Figures:
    times = [_time_to_capture(episode) for episode in match.episodes if episode.winner == "blue"]
    captured = [len(episode.captured_at()) for episode in match.episodes if episode.winner]
    return {
        "mean_seconds_to_capture": ratio(sum(times), len(times)),
        "captured_fraction": ratio(sum(captured), len(captured) * len(match.team(RED))),
    }


def episode_figures(match: Match, episode: Episode) -> Figures:
    return {
        "captured_fraction": ratio(len(episode.captured_at()), len(match.team(RED))),
        "captures": [
            {"seconds": rounded(each.time - episode.start), "pursuer": each.pursuer, "evader": each.evader}
            for each in episode.captures
        ],
    }


def robot_figures(match: Match) -> dict[str, Figures]:
    captures = Counter(capture.pursuer for episode in match.episodes for capture in episode.captures)
    return {robot.name: {"captures": captures[robot.name]} for robot in match.info.robots}


def _time_to_capture(episode: Episode) -> float:
    return (episode.captures[-1].time if episode.captures else episode.end) - episode.start
