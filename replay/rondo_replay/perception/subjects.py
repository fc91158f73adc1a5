"""What a robot has to keep track of: where each thing really was, and whether the robot could see it."""

from dataclasses import dataclass

import numpy as np

from rondo_core.games.soccer import SoccerRules
from rondo_core.log.format import Entrant
from rondo_replay.games.soccer.ball import Ball
from rondo_replay.games.soccer.markings import Markings
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match
from rondo_replay.match.track import NOWHERE, in_space
from rondo_replay.perception.optics import Look, cylinder

OPPONENT = "opponent"
Lengths = np.ndarray | float


@dataclass(frozen=True)
class Subject:
    """Each is `[time]`."""

    place: np.ndarray
    """x + iy in the arena's frame; NaN where the log does not tell."""
    seen: np.ndarray
    """By the camera. All false without one."""


def in_play(robot: Entrant, episode: Episode, times: np.ndarray) -> np.ndarray:
    """The mask of the times at which it played in this episode."""
    return (times >= episode.start) & (times < episode.left_at().get(robot.name, episode.end))


def ball(match: Match, episode: Episode, times: np.ndarray, look: Look | None) -> Subject:
    assert isinstance(match.info.game, SoccerRules)
    track, radius = Ball(match, episode).track, match.info.game.ball_radius
    place, height = track.at(times)[0], np.maximum(track.attitude_at(times)[:, 0], radius)
    return Subject(place, _seen(look, place, height, radius, radius))


def nearest_opponent(match: Match, robot: Entrant, episode: Episode, times: np.ndarray, look: Look | None) -> Subject:
    """Of those still in play."""
    own = match.track(robot.name, episode).at(times)[0]
    nearest, seen = np.full(len(times), NOWHERE), np.zeros(len(times), bool)
    for other in match.team(1 - robot.team):
        place, radius, height = cylinder(match, other, episode, times)
        nearer = np.isfinite(place) & in_play(other, episode, times) & ~(abs(nearest - own) <= abs(place - own))
        nearest = np.where(nearer, place, nearest)
        seen = np.where(nearer, _seen(look, place, height / 2, radius, height / 2, other.name), seen)
    return Subject(nearest, seen)


def sees_a_goal(match: Match, look: Look) -> np.ndarray:
    """Any of either. They are the landmarks that tell a robot where it is."""
    markings = Markings(match)
    height = markings.pitch.rules.goal_width / 5
    corners = [complex(x, y) for net in markings.nets for x in net.real for y in (*net.imag, 0)]
    return np.any([_seen(look, np.full(len(look.eye), place), height, 0, height) for place in corners], 0)


def _seen(
    look: Look | None, place: np.ndarray, height: Lengths, radius: float, half_height: Lengths, body: str = ""
) -> np.ndarray:
    """Of a body whose middle is at that `height`."""
    if not look:
        return np.zeros(len(place), bool)
    return look.sees(in_space(place, height), radius, half_height, body)
