"""The chart of how near the pursuers came."""

import math
from typing import cast

import numpy as np

from rondo_core.rules import BLUE, RED, PursuitRules
from rondo_replay.analysis.trend import Curve, Trend
from rondo_replay.drawing.charts import sample_robots
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match

MOST_CURVES = 8
"""With more pursuers than this, only the nearest one's distance is drawn."""


def distances(match: Match, episode: Episode) -> Trend:
    """From each pursuer to the nearest free evader, with the least of those and the capture radius."""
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
