"""Where the camera goes. The whole episode is known, so it moves smoothly and yet never lags behind.

Places are x + iy, and NaN where unknown.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from rondo_replay.drawing.camera import FIELD_OF_VIEW
from rondo_replay.match.track import in_space

TOUCHLINE = math.pi / 2
"""The bearing of a camera at −y."""
LOW_PITCH, HIGH_PITCH, SOLO_PITCH = math.radians(21), math.radians(40), math.radians(17)
"""Robots that are no taller than they are long are seen from higher up."""
NEAREST, FURTHEST, SOLO_DISTANCE = 5.2, 12.0, 3.3
"""In heights of a robot, or for a low one in `LOW_SCALE` lengths."""
LOW_SCALE = 2.8
IN_PLAY = 3.1
"""A robot this many heights further from the ball than the nearest may be left out of the picture."""
PAN = 0.42
"""How far it has turned towards an end when the play is there, in radians."""
FILL = 0.8
"""The share of the picture's width and height that the play may take."""


@dataclass(frozen=True)
class Shots:
    """One for each frame of an episode, in the terms of `Camera`."""

    target: np.ndarray
    bearing: np.ndarray
    distance: np.ndarray
    pitch: float
    light: float = TOUCHLINE
    """The bearing that the scene is lit for."""


@dataclass(frozen=True)
class Director:
    height: float
    length: float
    """Of the largest robot, in metres."""
    aspect: float
    """The picture's width over its height."""
    rate: float

    def follow_play(self, ball: np.ndarray, robots: np.ndarray, end: float) -> Shots:
        """From −y, keep `ball` `[frame]` and those of `robots` `[robot, frame]` near it in view. x is within ±`end`."""
        low = self.height < 1.5 * self.length
        scale, pitch = (LOW_SCALE * self.length, HIGH_PITCH) if low else (self.height, LOW_PITCH)
        robots = np.array([_filled(each) for each in robots if np.isfinite(each).any()] or [_filled(ball)])
        ball = _filled(ball) if np.isfinite(ball).any() else robots.mean(0)
        away = abs(robots - ball)
        # A robot that drops behind lets go of the camera gradually.
        hold = np.clip(2 - (away - away.min(0)) / (IN_PLAY * scale) * 2, 0, 1)
        subjects = np.vstack([ball, ball + hold * (robots - ball)])
        # Near a goal it leans that way, so that the goal is seen before the shot.
        lean = 0.45 * scale * np.clip(ball.real / end, -1, 1) ** 3
        aim = self._smooth(0.75 * _middle(subjects) + 0.25 * ball + lean, 0.7)
        bearing = TOUCHLINE - PAN * np.clip(self._smooth(aim.real, 0.7) / end, -1, 1)
        needed = self._distance(subjects - aim, bearing, pitch).clip(NEAREST * scale, FURTHEST * scale)
        return Shots(in_space(aim, 0.4 * self.height), bearing, self._ahead_of(needed), pitch)

    def whole_arena(self, size: tuple[float, float], frames: int) -> Shots:
        """From one place at −y."""
        corners = np.array([[-1 - 1j], [1 - 1j], [-1 + 1j], [1 + 1j]])
        corners, same = (corners.real * size[0] + 1j * corners.imag * size[1]) / 2, np.ones(frames)
        # The near half looks the larger, so the best aim is short of the centre.
        aims = -1j * size[1] * np.linspace(0, 0.25, 26)
        aim = aims[replace(self, aspect=math.inf)._distance(corners - aims, TOUCHLINE, HIGH_PITCH).argmin()]
        distance = self._distance(corners - aim, TOUCHLINE, HIGH_PITCH, fill=0.88)
        height = 0.4 * self.height + 0.02 * distance  # That leaves room for the score above it.
        return Shots(in_space(same * aim, height), same * TOUCHLINE, same * distance, HIGH_PITCH)

    def follow_robot(self, place: np.ndarray, floor: np.ndarray, facing: complex, objects: np.ndarray) -> Shots:
        """Stay beside one robot, over ground of the height `floor`, with those of `objects` `[object, frame]` near it.

        It is seen from half in front when it has the heading `facing`.
        """
        place, scale = _filled(place), max(self.height, self.length)
        bearing = np.full(len(place), float(np.angle(facing)) + 2.2)
        # An object that rolls away draws the camera after it only so far.
        offsets = np.nan_to_num(np.vstack([0 * place, objects - place]))
        subjects = place + offsets * (1.5 * scale / abs(offsets).clip(1.5 * scale))
        aim = self._smooth(_middle(subjects), 0.4)
        needed = self._distance(subjects - aim, bearing, SOLO_PITCH).clip(SOLO_DISTANCE * scale)
        target = in_space(aim, self._smooth(floor, 0.4) + 0.44 * self.height)
        return Shots(target, bearing, self._ahead_of(needed), SOLO_PITCH, bearing[0])

    def _distance(
        self, offsets: np.ndarray, bearing: np.ndarray | float, pitch: float, fill: float = FILL
    ) -> np.ndarray:
        """The least that shows the feet and head of a robot at each of `offsets` `[subject, frame]` from the aim."""
        offsets = offsets * np.exp(-1j * bearing)
        above = self.height * np.array([-0.4, 0.6])[:, None, None]
        up = offsets.real * math.sin(pitch) + above * math.cos(pitch)
        beyond = offsets.real * math.cos(pitch) - above * math.sin(pitch)
        reach = np.maximum(abs(up), (abs(offsets.imag) + self.length / 2) / self.aspect)
        return (reach / (fill * math.tan(FIELD_OF_VIEW / 2)) - beyond).max((0, 1))

    def _ahead_of(self, needed: np.ndarray) -> np.ndarray:
        """A distance that has drawn back by the time that it is `needed`."""
        return self._smooth(ndimage.maximum_filter1d(needed, 2 * round(0.8 * self.rate) + 1), 0.7)

    def _smooth(self, values: np.ndarray, seconds: float) -> np.ndarray:
        frames = seconds * self.rate
        return ndimage.gaussian_filter1d(values, frames, mode="nearest", radius=math.ceil(3 * frames))


def _middle(places: np.ndarray) -> np.ndarray:
    return (places.real.min(0) + places.real.max(0) + 1j * (places.imag.min(0) + places.imag.max(0))) / 2


def _filled(places: np.ndarray) -> np.ndarray:
    known = np.flatnonzero(np.isfinite(places))
    return np.interp(np.arange(len(places)), known, places[known]) if len(known) else np.zeros(len(places), complex)
