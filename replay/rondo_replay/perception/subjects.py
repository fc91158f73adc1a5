"""What a robot has to keep track of: where each thing really was, and whether the robot could see it."""

from dataclasses import dataclass

import numpy as np

from rondo_core.log.format import Entrant
from rondo_core.rules import BALL, SoccerRules
from rondo_replay.episodes import Episode
from rondo_replay.games.soccer.ball import Ball
from rondo_replay.games.soccer.markings import Markings
from rondo_replay.match import Match
from rondo_replay.perception.optics import WHEELED_HEIGHT, Look, base_poses

OPPONENT = "opponent"
NOWHERE = complex(np.nan, np.nan)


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
    track = Ball(match, episode).track
    place, height = track.at(times)[0], np.maximum(track.attitude_at(times)[:, 0], match.info.game.ball_radius)
    return Subject(place, _seen(look, place, height, BALL))


def nearest_opponent(match: Match, robot: Entrant, episode: Episode, times: np.ndarray, look: Look | None) -> Subject:
    """Of those still in play."""
    own = match.tracks[robot.name].between(episode.start, episode.end).at(times)[0]
    nearest, seen = np.full(len(times), NOWHERE), np.zeros(len(times), bool)
    for other in match.team(1 - robot.team):
        x, y, z = base_poses(other, match.tracks[other.name].between(episode.start, episode.end), times)[0].T
        place = x + 1j * y
        nearer = np.isfinite(place) & in_play(other, episode, times) & ~(abs(nearest - own) <= abs(place - own))
        nearest = np.where(nearer, place, nearest)
        seen = np.where(nearer, _seen(look, place, np.maximum(z, WHEELED_HEIGHT / 2), other.name), seen)
    return Subject(nearest, seen)


def sees_a_goal(match: Match, look: Look) -> np.ndarray:
    """Either post, or the middle, of either goal. They are the landmarks that tell a robot where it is."""
    pitch, ones = Markings.of(match).pitch, np.ones(len(look.eye))
    places = [complex(end * pitch.goal_line, side * pitch.post) for end in (-1, 1) for side in (-1, 0, 1)]
    return np.any([_seen(look, place * ones, pitch.rules.goal_width / 5 * ones) for place in places], 0)


def _seen(look: Look | None, place: np.ndarray, height: np.ndarray, body: str = "") -> np.ndarray:
    return look.sees(np.column_stack([place.real, place.imag, height]), body) if look else np.zeros(len(place), bool)
