"""Humanoids' soccer in 3-D, seen from the touchline."""

import numpy as np

from rondo_core.games.soccer import pitch_of
from rondo_core.rules import BALL, BLUE, RED, TEAM_NAMES
from rondo_replay.drawing.broadcast.camera import Camera
from rondo_replay.drawing.broadcast.captions import Cell, Note
from rondo_replay.drawing.broadcast.clip import Clip
from rondo_replay.drawing.broadcast.direction import Shots, follow_play
from rondo_replay.drawing.broadcast.solids import Solids
from rondo_replay.drawing.broadcast.view import Broadcast
from rondo_replay.drawing.colours import BACKDROP, TEAMS, WHITE
from rondo_replay.drawing.frames import Frame
from rondo_replay.games.soccer.stadium import Boards, Goal, pitch_ground
from rondo_replay.games.soccer.view import NOTE_SECONDS, note
from rondo_replay.match.match import Match


class PitchBroadcast(Broadcast):
    hold_seconds = NOTE_SECONDS

    def __init__(self, match: Match, size: tuple[int, int], rate: float, grain: bool) -> None:
        self._pitch = pitch = pitch_of(match.area)
        super().__init__(match, size, rate, pitch_ground(pitch, grain))
        self._boards, self._goals = Boards(pitch.arena.size), [Goal(pitch, team) for team in (BLUE, RED)]

    def _direct(self, clip: Clip) -> Shots:
        ball, robots = clip.objects[BALL].at(clip.times)[0], np.array([each.at(clip.times)[0] for each in clip.tracks])
        return follow_play(ball, robots, self._pitch.goal_line, self.size[0] / self.size[1], self._rate)

    def _captions(self, frame: Frame) -> tuple[list[Cell], Note | None]:
        blue, red = ((name.upper(), BACKDROP, colour, 2.3) for name, colour in zip(TEAM_NAMES, TEAMS, strict=True))
        minutes, seconds = divmod(int(frame.time - self._match.episodes[0].start), 60)
        score, clock = f"{frame.score[0]} : {frame.score[1]}", f"{minutes}:{seconds:02}"
        return [blue, (score, BACKDROP, WHITE, 2.1), red, (clock, WHITE, BACKDROP, 2.1)], note(self._match, frame)

    def _solids(self, camera: Camera) -> list[Solids]:
        return [part for goal in self._goals_in_view(camera) for part in goal.frame]

    def _draw_bodies(self, picture: np.ndarray, camera: Camera) -> None:
        self._boards.draw(picture, camera)
        super()._draw_bodies(picture, camera)
        for goal in self._goals_in_view(camera):
            goal.draw_net(picture, camera, self._raster)

    def _goals_in_view(self, camera: Camera) -> list[Goal]:
        return [goal for goal in self._goals if camera.sees(goal.centre, goal.radius)]
