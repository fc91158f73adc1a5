"""Tracking's own figures."""

from itertools import compress
from typing import cast

import numpy as np

from rondo_core.rules import RED, TrackingRules
from rondo_replay.match.beliefs import Beliefs
from rondo_replay.match.episodes import Episode
from rondo_replay.match.figures import Figures, mean
from rondo_replay.match.match import Match


def lost(match: Match, estimates: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """From places x + iy, the targets that a tracker standing at their estimate could not see. The game's own rule."""
    return np.asarray(cast(TrackingRules, match.info.game).lost(estimates, targets))


def lost_at_end(match: Match, episode: Episode) -> list[str] | None:
    """By name. None if the episode has no beliefs."""
    beliefs, names = match.beliefs.between(episode.start, episode.end), [robot.name for robot in match.team(RED)]
    if not len(beliefs):
        return None
    targets = match.places(episode, dict.fromkeys(names, beliefs.time[-1]))
    return list(compress(names, lost(match, beliefs.position[-1], targets)))


def match_figures(match: Match) -> Figures:
    return _means([_played(match, episode) for episode in match.episodes])


def episode_figures(match: Match, episode: Episode) -> Figures:
    last = lost_at_end(match, episode)
    return _means([_played(match, episode)]) | {"lost": None if last is None else len(last)}


def robot_figures(match: Match) -> dict[str, Figures]:
    log_det = np.concatenate([_played(match, episode).log_det for episode in match.episodes])
    means = {robot.name: mean(column) for robot, column in zip(match.team(RED), log_det.T, strict=True)}
    return {robot.name: {"mean_log_det": means.get(robot.name)} for robot in match.info.robots}


def _played(match: Match, episode: Episode) -> Beliefs:
    """Without the belief that an episode begins with, which nobody has earned."""
    beliefs = match.beliefs.between(episode.start, episode.end)
    earned = beliefs.time > episode.start
    return Beliefs(beliefs.time[earned], beliefs.values[earned])


def _means(episodes: list[Beliefs]) -> Figures:
    return {
        "mean_log_det": mean(np.concatenate([each.log_det for each in episodes])),
        "seen_share": mean(np.concatenate([each.seen for each in episodes])),
    }
