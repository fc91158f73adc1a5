"""A match in numbers. The summary, the JSON and the report all show these, and the keys are public."""

from collections import Counter
from itertools import groupby

import numpy as np

from rondo_core.controller import Decision
from rondo_core.log.format import Entrant
from rondo_core.rules import TEAM_NAMES
from rondo_replay.episodes import Episode
from rondo_replay.falls import fall_figures
from rondo_replay.figures import Figures, ratio, rounded
from rondo_replay.games import GAMES
from rondo_replay.humanoid import shipped_humanoid
from rondo_replay.match import Match
from rondo_replay.sight import Sight

STRIDE_SECONDS = 0.1
"""Distance is summed over strides this long. At motion capture's rate, jitter would count as driving."""


def match_statistics(match: Match) -> Figures:
    winners = Counter(episode.winner for episode in match.episodes)
    game = GAMES[match.info.game.name]
    robots = game.robot_figures(match)
    return {
        "logs": [{"path": str(path), "complete": complete} for path, complete in match.logs.items()],
        "warnings": match.warnings,
        "source": match.info.source,
        "game": match.info.game.name,
        "teams": [len(match.team(0)), len(match.team(1))],
        "seconds": rounded(match.seconds),
        "score": {team: winners[team] for team in TEAM_NAMES},
        **game.match_figures(match),
        "episodes": [_episode(episode) | game.episode_figures(match, episode) for episode in match.episodes],
        "robots": [_entry(robot) | robots[robot.name] | _conduct(match, robot) for robot in match.info.robots],
        "seed": match.info.seed,
        "recipe": match.info.model_dump(mode="json", include={"recipe"})["recipe"],
    }


def _episode(episode: Episode) -> Figures:
    return {"start": rounded(episode.start), "seconds": rounded(episode.seconds), "winner": episode.winner}


def _entry(robot: Entrant) -> Figures:
    return {
        "name": robot.name,
        "team": TEAM_NAMES[robot.team],
        "player": robot.player or None,
        "policy_sha256": robot.policy_sha256,
    }


def _conduct(match: Match, robot: Entrant) -> Figures:
    decisions = match.decisions[robot.name]
    sight, steps = Sight.from_decisions(decisions), np.sort([time for time, _ in decisions])
    # A humanoid sways from foot to foot, which cancels over a pair of steps.
    stride = 1 / humanoid.cadence if (humanoid := shipped_humanoid(robot.model)) else STRIDE_SECONDS
    metres = tracked = deciding = 0.0
    looks = sightings = intervals = 0
    for episode in match.episodes:
        start, end = episode.start, episode.captured_at().get(robot.name, episode.end)
        track = match.tracks[robot.name].between(start, end).thinned(stride)
        metres += abs(np.diff(track.position))[track.driven].sum()
        tracked += np.diff(track.time)[track.driven].sum()
        offsets = sight.offset[_within(sight.time, start, end)]
        looks, sightings = looks + len(offsets), sightings + int(np.isfinite(offsets).sum())
        periods = np.diff(steps[_within(steps, start, end)])
        intervals, deciding = intervals + len(periods), deciding + periods.sum()
    opposed = any(other.team != robot.team for other in match.info.robots)
    return {
        "distance": rounded(metres) if tracked else None,
        "mean_speed": ratio(metres, tracked),
        "sight_share": ratio(sightings, looks) if opposed else None,
        "control_rate": ratio(intervals, deciding),
        "guard_stops": _guard_stops(decisions),
        **(fall_figures(match, robot) if humanoid or robot.joints else {}),
    }


def _guard_stops(decisions: list[tuple[float, Decision]]) -> list[Figures]:
    """A stop is an unbroken run of steps with one reason."""
    faults = [decision.fault for _, decision in decisions]
    steps, stops = Counter(faults), Counter(reason for reason, _ in groupby(faults) if reason)
    return [{"reason": reason, "stops": count, "steps": steps[reason]} for reason, count in stops.most_common()]


def _within(times: np.ndarray, start: float, end: float) -> slice:
    return slice(np.searchsorted(times, start), np.searchsorted(times, end, "right"))
