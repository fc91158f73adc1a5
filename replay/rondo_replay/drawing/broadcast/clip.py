"""One episode as the camera gets it: every body's pose at each frame."""

import mujoco
import numpy as np

from rondo_core.arena import Movable
from rondo_core.log.format import Entrant
from rondo_core.log.match_log import JointStates
from rondo_replay.drawing.broadcast.football import rolled
from rondo_replay.drawing.frames import frame_times
from rondo_replay.drawing.looks import RobotModel
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match
from rondo_replay.match.object_track import ObjectTrack
from rondo_replay.match.track import Track, joint_angles, within


class Clip:
    """A pose is x, y, z and the quaternion w, x, y, z. Its x is NaN where the body is not to be seen."""

    def __init__(
        self, match: Match, episode: Episode, rate: float, models: list[RobotModel], removed: dict[str, float]
    ) -> None:
        """Each robot has one of the `models`, and those `removed` are gone after that time."""
        self.times = times = frame_times(episode, rate)
        self.tracks = [match.track(robot.name, episode) for robot in match.info.robots]
        self.robots = [
            _robot_qpos(match, robot, track, model, times)
            for robot, track, model in zip(match.info.robots, self.tracks, models, strict=True)
        ]
        """For each, `[frame, qpos]` of its own model. That begins with its pose."""
        for robot, qpos in zip(match.info.robots, self.robots, strict=True):
            qpos[times > removed.get(robot.name, np.inf), 0] = np.nan
        self.objects = {
            each.name: _object_poses(each, ObjectTrack(match, episode, each.name).track, times)
            for each in match.area.movables
        }
        """For each, `[frame, 7]`."""


def places(poses: np.ndarray) -> np.ndarray:
    """From `[frame, ...]` to x + iy."""
    return poses[:, 0] + 1j * poses[:, 1]


def _robot_qpos(match: Match, robot: Entrant, track: Track, rest: RobotModel, times: np.ndarray) -> np.ndarray:
    """A joint that was not logged is at rest. A robot on wheels is on the floor, however high its markers are."""
    qpos, spec = np.tile(rest.data.qpos, (len(times), 1)), match.specs.get(robot.model)
    leaves_the_floor = robot.joints or match.stance_height(robot) or match.flies(robot) or (spec and spec.flight)
    qpos[:, :7] = _poses(track, times, None if leaves_the_floor and not track.flat else rest.data.qpos[2])
    logged = match.joints[robot.name]
    own = JointStates(logged.names, logged.rows[within(logged.rows[:, 0], times[0], times[-1])])
    for name in own.names:
        if (joint := mujoco.mj_name2id(rest.model, mujoco.mjtObj.mjOBJ_JOINT, name)) > 0:
            column, angles = rest.model.jnt_qposadr[joint], joint_angles(own, name, times)
            qpos[:, column] = np.where(np.isnan(angles), qpos[:, column], angles)
    return qpos


def _object_poses(movable: Movable, track: Track, times: np.ndarray) -> np.ndarray:
    ball = movable.shape == "ball"
    poses = _poses(track, times, (movable.radius if ball else movable.size[2] / 2) if track.flat else None)
    if ball and not track.attitude[:, 2:4].any():  # Motion capture sees where a ball is, but not how it turns.
        poses[:, 3:] = rolled(places(poses), movable.radius)
    return poses


def _poses(track: Track, times: np.ndarray, height: float | None) -> np.ndarray:
    """As logged; or, given a `height`, upright there."""
    place, heading = track.at(times)
    attitude = track.attitude_at(times)
    if height is not None:
        attitude[:] = [height, 0, 0, 0, 0]
        attitude[:, 1], attitude[:, 4] = np.cos(np.angle(heading) / 2), np.sin(np.angle(heading) / 2)
    return np.column_stack([place.real, place.imag, attitude])
