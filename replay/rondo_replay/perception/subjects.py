"""What a robot has to keep track of: where each thing really was, and whether the robot could see it."""

from dataclasses import dataclass

import numpy as np

from rondo_core.arena import Movable
from rondo_core.log.format import Entrant
from rondo_core.readings import OPPONENTS
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match
from rondo_replay.match.object_track import ObjectTrack
from rondo_replay.match.track import NOWHERE, in_space
from rondo_replay.perception.optics import Look, cylinder

Lengths = np.ndarray | float


@dataclass(frozen=True)
class Subject:
    """Arrays are `[time]`."""

    name: str
    reading: str
    """The set that tells a robot of it, if the robot has no camera."""
    place: np.ndarray
    """x + iy in the arena's frame; NaN where the log does not tell."""
    seen: np.ndarray
    """By the camera. All false without one."""


def in_play(robot: Entrant, episode: Episode, times: np.ndarray) -> np.ndarray:
    """The mask of the times at which it played in this episode."""
    return (times >= episode.start) & (times < episode.left_at().get(robot.name, episode.end))


def of_robot(match: Match, robot: Entrant, episode: Episode, times: np.ndarray, look: Look | None) -> list[Subject]:
    """What it has to keep track of, the most important first: the game's equipment, then its nearest opponent."""
    equipment = [_object(match, each, episode, times, look) for each in match.area.equipment]
    return [*equipment, _nearest_opponent(match, robot, episode, times, look)]


def sees_any(look: Look, landmarks: list[tuple[complex, float]]) -> np.ndarray:
    return np.any([_seen(look, np.full(len(look.eye), place), height, 0, height) for place, height in landmarks], 0)


def _object(match: Match, movable: Movable, episode: Episode, times: np.ndarray, look: Look | None) -> Subject:
    track, radius = ObjectTrack(match, episode, movable.name).track, movable.reach
    place, height = track.at(times)[0], np.maximum(track.attitude_at(times)[:, 0], radius)
    return Subject(movable.name, movable.name, place, _seen(look, place, height, radius, radius))


def _nearest_opponent(match: Match, robot: Entrant, episode: Episode, times: np.ndarray, look: Look | None) -> Subject:
    """Of those still in play."""
    own = match.track(robot.name, episode).at(times)[0]
    nearest, seen = np.full(len(times), NOWHERE), np.zeros(len(times), bool)
    for other in match.team(1 - robot.team):
        place, radius, height = cylinder(match, other, episode, times)
        nearer = np.isfinite(place) & in_play(other, episode, times) & ~(abs(nearest - own) <= abs(place - own))
        nearest = np.where(nearer, place, nearest)
        seen = np.where(nearer, _seen(look, place, height / 2, radius, height / 2, other.name), seen)
    return Subject("opponent", OPPONENTS.name, nearest, seen)


def _seen(
    look: Look | None, place: np.ndarray, height: Lengths, radius: float, half_height: Lengths, body: str = ""
) -> np.ndarray:
    """Of a body whose middle is at that `height`."""
    if not look:
        return np.zeros(len(place), bool)
    return look.sees(in_space(place, height), radius, half_height, body)
