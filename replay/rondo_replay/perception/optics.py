"""Where a robot's camera was, and what lay in its view, worked out from logged poses and joint angles."""

from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from rondo_core.camera import IMAGE, Camera
from rondo_core.errors import RondoError
from rondo_core.lens import FROM_OPTICAL
from rondo_core.log.format import Entrant
from rondo_core.log.match_log import JointStates
from rondo_core.settings import validate
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import OBSTACLE_HEIGHT, Match
from rondo_replay.match.track import Track, in_space, joint_angles

SOLID_SHARE = 0.6
"""A robot hides what is behind it as an upright cylinder would, of this share of the radius that it turns within."""
WHEELED_HEIGHT = 0.17
OUTLINE_SHARE = 0.8
"""Of a body's radius. A thinner sliver of it would hardly colour a pixel."""
UP = np.array([0.0, 0.0, 1.0])
Cylinder = tuple[np.ndarray, float, np.ndarray | float]
"""Upright on the floor: its place x + iy at each time, its radius, and its height."""


def camera_of(match: Match, robot: Entrant) -> Camera | None:
    """Its spec's, as the logged recipe changes it. None unless it logged frames, and that describes them."""
    if not (shapes := match.decisions[robot.name].shapes(IMAGE)):
        return None
    chosen = match.info.recipe.get("camera")
    changes = {key: chosen.get(key) for key in ("lens", "position", "pitch")} if isinstance(chosen, dict) else {}
    own = dict(spec.camera) if (spec := match.specs.get(robot.model)) and spec.camera else {}
    values = own | {key: value for key, value in changes.items() if value is not None}
    try:
        return validate(Camera, values | {"size": max(shapes)[1::-1]}, "the log")
    except RondoError:
        return None


def base_poses(match: Match, robot: Entrant, track: Track, times: np.ndarray) -> tuple[np.ndarray, Rotation]:
    """The origin of its model, `[time, 3]`, NaN where the log does not tell; and its orientation.

    A robot on wheels is on the floor, however high its markers are.
    """
    (place, heading), stance_height = track.at(times), match.stance_height(robot)
    if track.flat or not (stance_height or robot.holonomic):
        return in_space(place, stance_height), _about((0, 0, 1), np.angle(heading))
    height, turn = np.hsplit(track.attitude_at(times), [1])
    turn[~turn.any(1), 0] = 1
    return in_space(place, height[:, 0]), Rotation.from_quat(turn, scalar_first=True)


def mounting(camera: Camera, joints: JointStates, times: np.ndarray) -> tuple[np.ndarray, Rotation]:
    """The camera's place `[time, 3]` and orientation on its robot. It looks along its x, with z up.

    A neck that was not logged is straight.
    """
    place, pitch = np.tile(camera.position, (len(times), 1)), _about((0, 1, 0), np.full(len(times), camera.pitch))
    if not (neck := camera.neck):
        return place, pitch
    angles = np.nan_to_num([joint_angles(joints, name, times) for name in (neck.pan, neck.tilt)])
    pan, tilt = _about((0, 0, 1), angles[0]), _about((0, -1, 0), angles[1])
    return pan.apply(neck.pivot + tilt.apply(place - neck.pivot)), pan * tilt * pitch


def cylinder(match: Match, robot: Entrant, episode: Episode, times: np.ndarray) -> Cylinder:
    """A humanoid's trunk is at half its height, standing or lying."""
    x, y, z = base_poses(match, robot, match.track(robot.name, episode), times)[0].T
    return x + 1j * y, SOLID_SHARE * robot.radius, np.maximum(2 * z, WHEELED_HEIGHT)


class Look:
    """One robot's camera at some times of one episode. There must be at least one."""

    def __init__(self, match: Match, robot: Entrant, camera: Camera, episode: Episode, times: np.ndarray) -> None:
        origin, body = base_poses(match, robot, match.track(robot.name, episode), times)
        place, turn = mounting(camera, match.joints[robot.name], times)
        self.camera, self.turn = camera, body * turn
        self.eye = origin + body.apply(place)
        """`[time, 3]` in the arena's frame; NaN where the log does not tell."""
        others = (other for other in match.info.robots if other.name != robot.name)
        self.screens = {other.name: cylinder(match, other, episode, times) for other in others}
        """What may be in the way, by its body."""
        for number, pillar in enumerate(match.obstacles((episode.start + episode.end) / 2)):
            self.screens[f"/{number}"] = np.full(len(times), pillar), match.info.arena.obstacle_radius, OBSTACLE_HEIGHT

    @property
    def direction(self) -> np.ndarray:
        """Of the optical axis seen from above, as x + iy."""
        x, y, _ = self.turn.apply([1, 0, 0]).T
        return x + 1j * y

    @property
    def half_width(self) -> float:
        """Half the angle of view across the picture, in radians."""
        rays = _rays(self.camera)
        return float(np.arccos(rays[len(rays) // 2, [0, -1], 2]).mean())

    def sees(self, middle: np.ndarray, radius: float, half_height: np.ndarray | float, body: str = "") -> np.ndarray:
        """Whether any of a `body` with its `middle` at `[time, 3]` is in the picture, and behind nothing else.

        The middle and four points near the outline stand for all of it.
        """
        across = np.cross(middle - self.eye, UP)
        across *= OUTLINE_SHARE * radius / np.linalg.norm(across, axis=1, keepdims=True).clip(1e-9)
        upwards = OUTLINE_SHARE * np.outer(half_height, UP)
        return np.any([self._sees(middle + each, body) for each in (0, across, -across, upwards, -upwards)], 0)

    def _sees(self, points: np.ndarray, body: str) -> np.ndarray:
        way = points - self.eye
        optical = self.turn.apply(way, inverse=True) @ FROM_OPTICAL
        # Beyond its corners a lens's polynomial folds back, and would bring far points into the picture.
        seen = optical[:, 2] > 0.95 * _rays(self.camera)[..., 2].min() * np.linalg.norm(optical, axis=1)
        if seen.any():
            size = np.array(self.camera.size)
            pixels = self.camera.lens.resized(*self.camera.size).project(optical[seen])
            seen[seen] = (abs(pixels - (size - 1) / 2) <= size / 2).all(1)
        start, level = self.eye[:, 0] + 1j * self.eye[:, 1], way[:, 0] + 1j * way[:, 1]
        for name, (place, radius, height) in self.screens.items():
            with np.errstate(invalid="ignore", divide="ignore"):
                along = (place - start) / level
            between = (along.real > 0) & (along.real < 1) & (abs(along.imag * level) < radius)
            seen &= ~(between & (self.eye[:, 2] + along.real * way[:, 2] < height) & (name != body))
        return seen


@cache
def _rays(camera: Camera) -> np.ndarray:
    return camera.lens.resized(*camera.size).rays()


def _about(axis: tuple[int, int, int], angles: np.ndarray) -> Rotation:
    return Rotation.from_rotvec(np.outer(angles, axis))
