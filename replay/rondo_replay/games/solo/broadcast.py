"""A skill in 3-D, on a lawn without end, which may be uneven."""

import math
from dataclasses import replace

import numpy as np

from rondo_replay.drawing.broadcast.captions import Cell, Note
from rondo_replay.drawing.broadcast.clip import Clip, places
from rondo_replay.drawing.broadcast.direction import Shots
from rondo_replay.drawing.broadcast.ground import lawn
from rondo_replay.drawing.broadcast.view import Broadcast
from rondo_replay.drawing.camera import Camera
from rondo_replay.drawing.colours import BACKDROP, GOLD, TEAMS, WHITE
from rondo_replay.drawing.frames import Frame, Screen
from rondo_replay.drawing.rays import Floor
from rondo_replay.match.match import Match

TERRAIN_PITCH = math.radians(28)
"""Steep enough to see over a ridge."""


class SoloBroadcast(Broadcast):
    hold_seconds = 0.8

    def __init__(self, match: Match, screen: Screen, words: tuple[str, ...]) -> None:
        super().__init__(match, screen)
        self._title, self._success, self._failure = words
        self._lawn = lawn(screen.grain)

    def _direct(self, clip: Clip) -> Shots:
        # A robot that lies has no heading to speak of, so the one that counts is where its trunk is highest.
        place, headings = clip.tracks[0].at(clip.times)
        heights = clip.robots[0][:, 2] - (ground := self._match.ground(place))
        facing = complex(headings[heights >= 0.9 * heights.max()].sum())
        objects = np.array([places(each) for each in clip.objects.values()]).reshape(-1, len(place))
        shots = self._director.follow_robot(place, ground, facing, objects)
        return replace(shots, pitch=TERRAIN_PITCH) if self._match.terrain else shots

    def _floor(self, frame: Frame, camera: Camera) -> Floor:
        return self._lawn

    def _captions(self, frame: Frame) -> tuple[list[Cell], Note | None]:
        cells = [(self._title.upper(), BACKDROP, TEAMS[0], 0.0), (f"{frame.clock:.1f} s", WHITE, BACKDROP, 2.4)]
        verdict = (self._success, BACKDROP, WHITE) if frame.winner == "blue" else (self._failure, BACKDROP, GOLD)
        return cells, None if frame.winner in (None, "draw") else verdict
