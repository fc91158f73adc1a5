"""Soccer in 3-D, seen from the touchline."""

import numpy as np

from rondo_core.games.soccer import pitch_of
from rondo_core.rules import BALL, BLUE, RED
from rondo_replay.drawing.broadcast.captions import Cell, Note
from rondo_replay.drawing.broadcast.clip import Clip, places
from rondo_replay.drawing.broadcast.direction import Shots
from rondo_replay.drawing.broadcast.stage import Prop
from rondo_replay.drawing.broadcast.view import Broadcast, score_cells
from rondo_replay.drawing.camera import Camera
from rondo_replay.drawing.colours import BACKDROP, WHITE
from rondo_replay.drawing.frames import Frame, Screen
from rondo_replay.drawing.rays import Floor
from rondo_replay.games.soccer.stadium import boards, goal, pitch_ground
from rondo_replay.games.soccer.view import NOTE_SECONDS, note
from rondo_replay.match.match import Match


class PitchBroadcast(Broadcast):
    hold_seconds = NOTE_SECONDS

    def __init__(self, match: Match, screen: Screen) -> None:
        self._pitch = pitch_of(match.area)
        self._turf = pitch_ground(self._pitch, screen.grain)
        super().__init__(match, screen)

    def _props(self) -> list[list[Prop]]:
        """The crossbars are high enough for a robot to pass under."""
        pitch = self._pitch
        height = max(1.15 * self._director.height, 0.4 * pitch.rules.goal_width)
        goals = goal(pitch, BLUE, height) + goal(pitch, RED, height)
        return boards(pitch.arena.size, height) + goals if pitch.walled else goals

    def _direct(self, clip: Clip) -> Shots:
        robots = np.array([places(each) for each in clip.robots])
        return self._director.follow_play(places(clip.objects[BALL]), robots, self._pitch.goal_line)

    def _floor(self, frame: Frame, camera: Camera) -> Floor:
        return self._turf

    def _captions(self, frame: Frame) -> tuple[list[Cell], Note | None]:
        minutes, seconds = divmod(int(frame.time - self._match.episodes[0].start), 60)
        return [*score_cells(frame.score), (f"{minutes}:{seconds:02}", WHITE, BACKDROP, 2.1)], note(self._match, frame)
