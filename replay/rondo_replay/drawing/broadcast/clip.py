"""One episode as the camera gets it: every body's pose at each frame."""

import numpy as np

from rondo_core.log.match_log import JointStates
from rondo_replay.drawing.broadcast.football import Football, rolled
from rondo_replay.drawing.frames import frame_times
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match
from rondo_replay.match.object_track import ObjectTrack
from rondo_replay.match.track import Track, joint_angles, within


class Trajectory:
    """Of one robot, each `[frame, ...]`. A joint that was not logged is shown in the stance."""

    def __init__(self, track: Track, joints: JointStates, stance: dict[str, float], times: np.ndarray) -> None:
        self.trunk = _poses(track, times)
        """x, y, z and the quaternion w, x, y, z. The first is NaN where the log does not tell."""
        self.flat = track.flat
        own = JointStates(joints.names, joints.rows[within(joints.rows[:, 0], times[0], times[-1])])
        angles = np.column_stack([joint_angles(own, name, times) for name in stance])
        self.angles = np.where(np.isnan(angles), list(stance.values()), angles)


class Clip:
    def __init__(self, match: Match, episode: Episode, rate: float) -> None:
        self.times = times = frame_times(episode, rate)
        self.tracks = [match.track(robot.name, episode) for robot in match.info.robots]
        self.motions = [
            Trajectory(track, match.joints[robot.name], match.specs[robot.model].drive.stance, times)
            for robot, track in zip(match.info.robots, self.tracks, strict=True)
        ]
        self.objects = {each.name: ObjectTrack(match, episode, each.name).track for each in match.area.movables}
        balls = [each for each in match.area.movables if each.shape == "ball"]
        self._balls = [(_roll(self.objects[ball.name], ball.radius, times), ball.radius) for ball in balls]

    def balls(self, frame: int) -> list[Football]:
        poses = ((poses[frame], radius) for poses, radius in self._balls)
        return [Football(pose[:3], pose[3:], radius) for pose, radius in poses if np.isfinite(pose[0])]


def _roll(track: Track, radius: float, times: np.ndarray) -> np.ndarray:
    poses = _poses(track, times)
    if track.flat:
        poses[:, 2] = radius
    if not track.attitude[:, 2:4].any():  # Motion capture sees where a ball is, but not how it turns.
        poses[:, 3:] = rolled(track.at(times)[0], radius)
    return poses


def _poses(track: Track, times: np.ndarray) -> np.ndarray:
    place = track.at(times)[0]
    return np.column_stack([place.real, place.imag, track.attitude_at(times)])
