"""A game on an open floor in 3-D. What its view from above draws round the robots is painted on the floor."""

from dataclasses import replace

import cv2
import numpy as np

from rondo_core.rules import RED
from rondo_replay.drawing.broadcast.captions import Cell, Note
from rondo_replay.drawing.broadcast.clip import Clip, places
from rondo_replay.drawing.broadcast.direction import HIGH_PITCH, Shots
from rondo_replay.drawing.broadcast.ground import FloorTexture
from rondo_replay.drawing.broadcast.stage import PILLAR, Prop, sides, wall
from rondo_replay.drawing.broadcast.view import Broadcast, score_cells
from rondo_replay.drawing.camera import Camera
from rondo_replay.drawing.colours import BACKDROP, GOLD, STEEL, WHITE
from rondo_replay.drawing.frames import Frame, Screen
from rondo_replay.drawing.open_floor import OpenFloor
from rondo_replay.drawing.rays import Floor
from rondo_replay.drawing.topdown import OVERSAMPLING
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match

WHOLE_LENGTHS = 40
"""An arena of up to this many robots' lengths a side is shown whole."""
MOST_RAISED_WALLS = 200
"""More walls within the arena than this are only painted on its floor."""
LIFT = 44
"""Levels added to the markings' dark floor, on which neither dark robots nor shadows would show."""


class ArenaBroadcast(Broadcast):
    def __init__(self, match: Match, screen: Screen, view: type[OpenFloor]) -> None:
        super().__init__(match, screen)
        side, most = max(match.info.arena.size), WHOLE_LENGTHS * max(self._director.length, self._director.height / 2)
        self._whole, self._span = side <= most, min(side, 1.5 * most)
        self._view = view(match, (screen.size[1],) * 2, self._span)
        self.hold_seconds = view.hold_seconds

    def _props(self) -> list[list[Prop]]:
        height = 0.3 * self._director.length
        arena = self._match.info.arena
        outer = [piece for side in sides(arena.size) for piece in wall(*side, 8, height, STEEL)]
        inner = arena.walls if len(arena.walls) <= MOST_RAISED_WALLS else ()
        return outer + [[Prop.block(each, self._director.length, PILLAR)] for each in inner]

    def _removed(self, episode: Episode) -> dict[str, float]:
        return self._view.removed(episode)

    def _direct(self, clip: Clip) -> Shots:
        """In a large arena it follows the first object, or else the first robot."""
        size = self._match.info.arena.size
        if self._whole:
            return self._director.whole_arena(size, len(clip.times))
        first, *others = (places(each) for each in (*clip.objects.values(), *clip.robots))
        shots = self._director.follow_play(first, np.array(others), size[0] / 2)
        return replace(shots, distance=np.full(len(first), 0.65 * self._span), pitch=HIGH_PITCH)

    def _floor(self, frame: Frame, camera: Camera) -> Floor:
        size, scale = np.array(self._match.info.arena.size), OVERSAMPLING * self.size[1] / self._span
        reach = (size - self._span).clip(0) / 2
        self._view.look_at(centre := complex(*camera.target[:2].clip(-reach, reach)))
        markings = np.asarray(self._view.draw_markings(frame))
        left, top = (scale * (self._span - size).clip(0) / 2).astype(int)  # What lies beyond the walls is cut off.
        texels = cv2.convertScaleAbs(markings[top : -top or None, left : -left or None], beta=LIFT)
        return FloorTexture(cv2.GaussianBlur(texels, (3, 3), 0), centre, scale)

    def _captions(self, frame: Frame) -> tuple[list[Cell], Note | None]:
        cells = score_cells(frame.score) if self._match.team(RED) else []
        cells.append((f"{frame.clock:.1f} s", WHITE, BACKDROP, 2.4))
        if not (verdict := self._view.verdict(frame)):
            return cells, None
        return (cells, (verdict, BACKDROP, GOLD)) if frame.winner else ([*cells, (verdict, STEEL, BACKDROP, 0)], None)
