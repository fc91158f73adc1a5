"""A match in numbers. The summary, the JSON and the report all show these, and the keys are public."""

from collections import Counter, defaultdict
from dataclasses import asdict
from functools import lru_cache

import numpy as np

from rondo_core.camera import IMAGE
from rondo_core.log.format import Entrant
from rondo_core.rules import BLUE, RED, TEAM_NAMES
from rondo_replay.analysis.control import control_figures
from rondo_replay.analysis.falls import fall_figures
from rondo_replay.analysis.sight import OpponentSightings
from rondo_replay.analysis.timeline import timeline
from rondo_replay.games import game_of
from rondo_replay.match.episodes import Episode
from rondo_replay.match.figures import Figures, mean, ratio, rounded
from rondo_replay.match.match import Match
from rondo_replay.match.track import within

FORMAT_VERSION = 1
STRIDE_SECONDS = 0.1
"""Distance is summed over strides this long. At motion capture's rate, jitter would count as driving."""


@lru_cache(maxsize=1)
def match_statistics(match: Match) -> Figures:
    winners = Counter(episode.winner for episode in match.episodes)
    game = game_of(match)
    robots, teams = defaultdict(dict, game.robot_figures()), [len(match.team(BLUE)), len(match.team(RED))]
    left_at = [episode.left_at() for episode in match.episodes]
    episodes = [_episode(episode) | game.episode_figures(episode) for episode in match.episodes]
    if not match.info.game.solo:  # There, to fail is to lose an episode.
        _add_failures(match, episodes, robots)
    return {
        "format_version": FORMAT_VERSION,
        "logs": [source.figures() for source in match.logs.values()],
        "warnings": match.warnings,
        "source": match.info.source,
        "game": match.info.game.name,
        "teams": teams,
        "seconds": rounded(match.seconds),
        "score": {team: winners[team] for team in TEAM_NAMES},
        **game.match_figures(),
        "episodes": episodes,
        "robots": [
            _entry(robot) | robots[robot.name] | _conduct(match, robot, left_at, all(teams))
            for robot in match.info.robots
        ],
        "perception": _perception(match),
        "events": timeline(match, game.happenings()),
        "seed": match.info.seed,
        "recipe": match.info.model_dump(mode="json", include={"recipe"})["recipe"],
    }


def team_figures(statistics: Figures) -> list[Figures]:
    """A swarm's robots are too many to list, so the summary and the report give each team's sums and means."""
    teams = {team: [robot for robot in statistics["robots"] if robot["team"] == team] for team in TEAM_NAMES}
    return [
        {
            "team": team,
            "robots": len(robots),
            "players": list(dict.fromkeys(robot["player"] for robot in robots if robot["player"])),
            "distance": mean([robot["distance"] for robot in robots if robot["distance"] is not None]),
            "mean_speed": mean([robot["mean_speed"] for robot in robots if robot["mean_speed"] is not None]),
            "failures": sum(robot["failures"] for robot in robots),
            "guard_stops": sum(stop["stops"] for robot in robots for stop in robot["guard_stops"]),
        }
        for team, robots in teams.items()
        if robots
    ]


def _perception(match: Match) -> list[Figures]:
    if not any(steps.has(IMAGE).any() for steps in match.decisions.values()):
        return []
    from rondo_replay.perception.gaze import gaze_figures  # It loads SciPy.

    return list(map(asdict, gaze_figures(match)))


def _episode(episode: Episode) -> Figures:
    return {"start": rounded(episode.start), "seconds": rounded(episode.seconds), "winner": episode.winner}


def _add_failures(match: Match, episodes: list[Figures], robots: dict[str, Figures]) -> None:
    for episode, figures in zip(match.episodes, episodes, strict=True):
        figures["failures"] = [
            {"seconds": rounded(each.time - episode.start), "robot": each.robot} for each in episode.failures
        ]
    failures = Counter(each.robot for episode in match.episodes for each in episode.failures)
    for robot in match.info.robots:
        robots[robot.name]["failures"] = failures[robot.name]


def _entry(robot: Entrant) -> Figures:
    return {
        "name": robot.name,
        "team": TEAM_NAMES[robot.team],
        "player": robot.player or None,
        "policy_sha256": robot.policy_sha256,
    }


def _conduct(match: Match, robot: Entrant, left_at: list[dict[str, float]], opposed: bool) -> Figures:
    """`left_at` has each episode's `Episode.left_at`."""
    sight = OpponentSightings(match.decisions[robot.name])
    spans = [(each.start, left.get(robot.name, each.end)) for each, left in zip(match.episodes, left_at, strict=True)]
    # A humanoid sways from foot to foot, which cancels over a pair of steps.
    spec = match.specs.get(robot.model)
    stride = (spec and spec.drive.gait_period) or STRIDE_SECONDS
    metres = tracked = 0.0
    looks = sightings = 0
    for start, end in spans:
        track = match.tracks[robot.name].between(start, end).thinned(stride)
        metres += abs(np.diff(track.position))[track.driven].sum()
        tracked += np.diff(track.time)[track.driven].sum()
        offsets = sight.offset[within(sight.time, start, end)]
        looks, sightings = looks + len(offsets), sightings + int(np.isfinite(offsets).sum())
    return {
        "distance": rounded(metres) if tracked else None,
        "mean_speed": ratio(metres, tracked),
        "sight_share": ratio(sightings, looks) if opposed else None,
        **control_figures(match, robot, spans),
        **(fall_figures(match, robot) if match.stance_height(robot) or robot.joints else {}),
    }
