"""The whole picture, from the ground up."""

import math
from abc import ABC, abstractmethod
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
from PIL import Image

from rondo_core.log.format import Entrant
from rondo_core.log.scenery import SceneryRecord
from rondo_core.rules import TEAM_NAMES
from rondo_replay.drawing.broadcast.captions import Cell, Note, caption
from rondo_replay.drawing.broadcast.clip import Clip
from rondo_replay.drawing.broadcast.direction import Director, Shots
from rondo_replay.drawing.broadcast.filmed import FilmedSet
from rondo_replay.drawing.broadcast.stage import Prop, Stage
from rondo_replay.drawing.camera import Camera
from rondo_replay.drawing.colours import BACKDROP, TEAMS, WHITE
from rondo_replay.drawing.frames import Frame, Screen
from rondo_replay.drawing.insets import Insets
from rondo_replay.drawing.looks import Looks
from rondo_replay.drawing.rays import Floor
from rondo_replay.drawing.sprite import label_sprite, stamp
from rondo_replay.match.episodes import Episode
from rondo_replay.match.match import Match

SUN_ELEVATION, SUN_ASIDE = math.radians(54), math.radians(-58)
"""It is behind the camera and to its left."""
MOST_NUMBERED = 24
ROOM_PITCH = 0.3
"""Low enough to see the room behind the arena, in radians."""


class Broadcast(ABC):
    """Draws a match's robots, objects and obstacles. A game directs the camera, and adds a floor, scenery and words."""

    hold_seconds: float
    """How long a decided episode's last moment is shown."""
    _scenery: SceneryRecord | None
    _set: FilmedSet | None

    def __init__(self, match: Match, screen: Screen) -> None:
        self._match, self.size, self._rate = match, screen.size, screen.rate
        self._looks = looks = [Looks(match, robot) for robot in match.info.robots]
        height = max(_height(match, robot, each) for robot, each in zip(match.info.robots, looks, strict=True))
        length = max(each.length for each in looks)
        self._director = Director(height, length, self.size[0] / self.size[1], screen.rate)
        self._scenery, self._set = None, None
        self._stage = Stage(match, looks, self._props(), {})
        self._insets = Insets(match, self.size[0] * 5 // 8)
        numbers = match.shirt_numbers()
        self._numbers = numbers if max(numbers.values()) > 1 and len(numbers) <= MOST_NUMBERED else {}
        self._take = lru_cache(maxsize=1)(self._plan)

    def draw(self, frame: Frame) -> Image.Image:
        (clip, shots), camera = self._take(frame.episode), self.camera(frame.episode, frame.number)
        level = -np.exp(1j * (shots.light + SUN_ASIDE)) * math.cos(SUN_ELEVATION)
        sun = np.array([level.real, level.imag, math.sin(SUN_ELEVATION)])
        self._dress(self._match.episodes[frame.episode - 1].scenery)
        self._stage.pose(clip, frame.number, frame.obstacles)
        floor = partial(self._set.floor, camera) if self._set else self._floor(frame, camera)
        pixels = self._stage.caster.draw_ground(camera, sun, floor)
        self._stage.caster.draw_solids(pixels, camera, sun)
        picture = Image.fromarray(pixels)
        if self._numbers:
            self._draw_numbers(picture, camera, [qpos[frame.number] for qpos in clip.robots])
        self._insets.lay_over(picture, frame.time)
        caption(picture, *self._captions(frame))
        return picture

    def camera(self, episode: int, number: int) -> Camera:
        """At a frame of an episode, numbered as in `Frame`."""
        _, shots = self._take(episode)
        return Camera(self.size, shots.target[number], shots.bearing[number], shots.pitch, shots.distance[number])

    @abstractmethod
    def _direct(self, clip: Clip) -> Shots: ...

    @abstractmethod
    def _floor(self, frame: Frame, camera: Camera) -> Floor: ...

    @abstractmethod
    def _captions(self, frame: Frame) -> tuple[list[Cell], Note | None]:
        """The bar in the corner, and any note of what has just happened."""

    def _props(self) -> list[list[Prop]]:
        """The scenery, in clusters of neighbours."""
        return []

    def _removed(self, episode: Episode) -> dict[str, float]:
        """When each robot that is taken out of the arena leaves it."""
        return {}

    def _dress(self, scenery: SceneryRecord | None) -> None:
        """As the cameras saw it, if the log tells."""
        if scenery is not self._scenery:
            self._scenery, self._set = scenery, FilmedSet(scenery, self._match.area) if scenery else None
            props, paints = (self._set.props, self._set.paints) if self._set else (self._props(), {})
            self._stage = Stage(self._match, self._looks, props, paints)

    def _plan(self, number: int) -> tuple[Clip, Shots]:
        episode, models = self._match.episodes[number - 1], [each.rest for each in self._looks]
        clip = Clip(self._match, episode, self._rate, models, self._removed(episode))
        shots = self._direct(clip)
        return clip, replace(shots, pitch=min(shots.pitch, ROOM_PITCH)) if episode.scenery else shots

    def _draw_numbers(self, picture: Image.Image, camera: Camera, poses: list[np.ndarray]) -> None:
        height = picture.height // 28
        for robot, looks, pose in zip(self._match.info.robots, self._looks, poses, strict=True):
            head = pose[:3] + np.array([0, 0, looks.above])
            column, row = camera.project(head) - [0, 1.1 * height]
            if 0 <= column < picture.width and 0 <= row < picture.height:
                sprite = label_sprite(str(self._numbers[robot.name]), BACKDROP, TEAMS[robot.team], height)
                stamp(picture, sprite, complex(column, row))


def _height(match: Match, robot: Entrant, looks: Looks) -> float:
    """From the floor to its top. Only the log tells that of a drone, or of a stand-in for a trunk."""
    heights = match.tracks[robot.name].attitude[:, 0]
    aloft = match.flies(robot) or (robot.joints and looks.model.njnt == 1 and len(heights))
    return max(looks.height, float(np.quantile(heights, 0.9)) + looks.above if aloft else 0)


def score_cells(score: tuple[int, int]) -> list[Cell]:
    blue, red = ((name.upper(), BACKDROP, colour, 2.3) for name, colour in zip(TEAM_NAMES, TEAMS, strict=True))
    return [blue, (f"{score[0]} : {score[1]}", BACKDROP, WHITE, 2.1), red]
