"""Where the camera goes. The whole episode is known, so it moves smoothly and yet never lags behind."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from rondo_replay.drawing.broadcast.camera import FIELD_OF_VIEW
from rondo_replay.match.track import in_space

MATCH_PITCH, SOLO_PITCH = math.radians(21), math.radians(17)
NEAREST, FURTHEST, SOLO_DISTANCE = 2.5, 5.8, 1.65
"""In metres."""
ROBOT_HEIGHT = 0.55
IN_PLAY_METRES = 1.5
"""A robot this much further from the ball than the nearest may be left out of the picture."""
PAN = 0.42
"""How far it has turned towards a goal when the play is there, in radians."""
FILL = 0.8
"""The share of the picture's width and height that the play may take."""


@dataclass(frozen=True)
class Shots:
    """One for each frame of an episode, in the terms of `Camera`."""

    target: np.ndarray
    bearing: np.ndarray
    distance: np.ndarray
    pitch: float
    light: float
    """The bearing that the scene is lit for."""


def follow_play(ball: np.ndarray, robots: np.ndarray, goal_line: float, aspect: float, rate: float) -> Shots:
    """From the touchline at −y, keep `ball` `[frame]` and those of `robots` `[robot, frame]` near it in the picture.

    Places are x + iy, and NaN where unknown.
    """
    robots = np.array([_filled(each) for each in robots if np.isfinite(each).any()] or [_filled(ball)])
    ball = _filled(ball) if np.isfinite(ball).any() else robots.mean(0)
    away = abs(robots - ball)
    # A robot that drops behind lets go of the camera gradually.
    hold = np.clip(2 - (away - away.min(0)) / IN_PLAY_METRES * 2, 0, 1)
    subjects = np.vstack([ball, ball + hold * (robots - ball)])
    middle = (subjects.real.min(0) + subjects.real.max(0) + 1j * (subjects.imag.min(0) + subjects.imag.max(0))) / 2
    # Near a goal it leans that way, so that the goal is seen before the shot.
    lean = 0.25 * np.clip(ball.real / goal_line, -1, 1) ** 3
    aim = _smooth(0.75 * middle + 0.25 * ball + lean, 0.7 * rate)
    bearing = math.pi / 2 - PAN * np.clip(_smooth(aim.real, 0.7 * rate) / goal_line, -1, 1)

    # Each subject's feet and head in the camera's frame, about the target, give the least distance that shows them.
    height, offsets = 0.4 * ROBOT_HEIGHT, (subjects - aim) * np.exp(-1j * bearing)
    above = np.array([-height, ROBOT_HEIGHT - height])[:, None, None]
    up = offsets.real * math.sin(MATCH_PITCH) + above * math.cos(MATCH_PITCH)
    beyond = offsets.real * math.cos(MATCH_PITCH) - above * math.sin(MATCH_PITCH)
    reach = np.maximum(abs(up), (abs(offsets.imag) + 0.15) / aspect)
    needed = (reach / (FILL * math.tan(FIELD_OF_VIEW / 2)) - beyond).max((0, 1)).clip(NEAREST, FURTHEST)
    widest = ndimage.maximum_filter1d(needed, 2 * round(0.8 * rate) + 1)
    return Shots(in_space(aim, height), bearing, _smooth(widest, 0.7 * rate), MATCH_PITCH, math.pi / 2)


def follow_robot(place: np.ndarray, facing: complex, rate: float) -> Shots:
    """Stay beside one robot, and see it from half in front when it has the heading `facing`."""
    aim, same = _smooth(_filled(place), 0.4 * rate), np.ones(len(place))
    bearing = float(np.angle(facing)) + 2.2
    return Shots(in_space(aim, 0.44 * ROBOT_HEIGHT), same * bearing, same * SOLO_DISTANCE, SOLO_PITCH, bearing)


def _filled(places: np.ndarray) -> np.ndarray:
    known = np.flatnonzero(np.isfinite(places))
    return np.interp(np.arange(len(places)), known, places[known]) if len(known) else np.zeros(len(places), complex)


def _smooth(values: np.ndarray, frames: float) -> np.ndarray:
    return ndimage.gaussian_filter1d(values, frames, mode="nearest", radius=math.ceil(3 * frames))
