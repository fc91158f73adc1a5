"""One episode as the camera gets it: every body's pose, and the shot, at each frame."""

import numpy as np

from rondo_core.games.soccer import SoccerRules
from rondo_core.log.match_log import JointStates
from rondo_replay.drawing.frames import frame_times
from rondo_replay.games.soccer.ball import Ball
from rondo_replay.games.soccer.markings import Markings
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match
from rondo_replay.match.track import Track, within
from rondo_replay.perception.optics import joint_angles
from rondo_replay.video.broadcast.direction import follow_play, follow_robot
from rondo_replay.video.broadcast.football import Football, rolled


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
    def __init__(self, match: Match, episode: Episode, aspect: float, rate: float) -> None:
        times, robots = frame_times(episode, rate), match.info.robots
        tracks = [match.track(robot.name, episode) for robot in robots]
        self.motions = [
            Trajectory(track, match.joints[robot.name], match.specs[robot.model].drive.stance, times)
            for robot, track in zip(robots, tracks, strict=True)
        ]
        places, headings = np.stack([track.at(times) for track in tracks], axis=1)
        self._ball, self._ball_radius = np.full((len(times), 7), np.nan), 0.0
        if not isinstance(match.info.game, SoccerRules):
            # A robot that lies has no heading to speak of, so the one that counts is where its trunk is highest.
            heights = self.motions[0].trunk[:, 2]
            upright = heights >= 0.9 * heights.max()
            self.shots = follow_robot(places[0], complex(headings[0][upright].sum()), rate)
            return
        track, self._ball_radius = Ball(match, episode).track, match.info.game.ball_radius
        self._ball, place = _poses(track, times), track.at(times)[0]
        if track.flat:
            self._ball[:, 2] = self._ball_radius
        if not track.attitude[:, 2:4].any():  # Motion capture sees where a ball is, but not how it turns.
            self._ball[:, 3:] = rolled(place, self._ball_radius)
        self.shots = follow_play(place, places, Markings(match).pitch.goal_line, aspect, rate)

    def ball(self, frame: int) -> Football | None:
        pose = self._ball[frame]
        return Football(pose[:3], pose[3:], self._ball_radius) if np.isfinite(pose[0]) else None


def _poses(track: Track, times: np.ndarray) -> np.ndarray:
    place = track.at(times)[0]
    return np.column_stack([place.real, place.imag, track.attitude_at(times)])
