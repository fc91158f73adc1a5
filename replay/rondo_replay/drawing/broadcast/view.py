"""The whole picture, from the ground up."""

from abc import ABC, abstractmethod
from functools import cache, lru_cache

import numpy as np
from PIL import Image

from rondo_replay.drawing.broadcast.camera import Camera
from rondo_replay.drawing.broadcast.captions import Cell, Note, caption
from rondo_replay.drawing.broadcast.clip import Clip
from rondo_replay.drawing.broadcast.direction import ROBOT_HEIGHT, Shots
from rondo_replay.drawing.broadcast.ground import Ground
from rondo_replay.drawing.broadcast.light import Light
from rondo_replay.drawing.broadcast.posed_model import PosedModel
from rondo_replay.drawing.broadcast.raster import Raster
from rondo_replay.drawing.broadcast.solids import Solids
from rondo_replay.drawing.colours import BACKDROP, TEAMS
from rondo_replay.drawing.frames import Frame
from rondo_replay.drawing.insets import Insets
from rondo_replay.drawing.sprite import label_sprite, stamp
from rondo_replay.match.match import Match


class Broadcast(ABC):
    """Draws robots and balls in frames of `size` pixels. A game directs the camera, and adds scenery and words."""

    hold_seconds: float
    """How long a decided episode's last moment is shown."""

    def __init__(self, match: Match, size: tuple[int, int], rate: float, ground: Ground) -> None:
        self._match, self.size, self._rate = match, size, rate
        self._ground, self._raster = ground, Raster(size)
        model = cache(lambda name, team: PosedModel(match.specs[name], team))
        self._models = [model(robot.model, robot.team) for robot in match.info.robots]
        self._insets = Insets(match, size[0] * 5 // 8)
        numbers = match.shirt_numbers()
        self._numbers = numbers if max(numbers.values()) > 1 else {}
        self._clip = lru_cache(maxsize=1)(lambda number: Clip(match, match.episodes[number - 1], rate))
        self._shots = lru_cache(maxsize=1)(lambda number: self._direct(self._clip(number)))
        self._scene = lru_cache(maxsize=1)(self._draw_scene)

    def draw(self, frame: Frame) -> Image.Image:
        picture = Image.fromarray(self._scene(frame.episode, frame.number))
        self._draw_numbers(picture, frame)
        self._insets.lay_over(picture, frame.time)
        caption(picture, *self._captions(frame))
        return picture

    def camera(self, episode: int, number: int) -> Camera:
        """At a frame of an episode, numbered as in `Frame`."""
        shots = self._shots(episode)
        return Camera(self.size, shots.target[number], shots.bearing[number], shots.pitch, shots.distance[number])

    @abstractmethod
    def _direct(self, clip: Clip) -> Shots: ...

    @abstractmethod
    def _captions(self, frame: Frame) -> tuple[list[Cell], Note | None]:
        """The bar in the corner, and any note of what has just happened."""

    def _solids(self, camera: Camera) -> list[Solids]:
        """The scenery in view that casts a shadow, and may hide a robot."""
        return []

    def _draw_bodies(self, picture: np.ndarray, camera: Camera) -> None:
        """Over the ground and the shadows. Flat scenery goes before or after them."""
        self._raster.lay_over(picture)

    def _draw_scene(self, episode: int, number: int) -> np.ndarray:
        clip, camera, light = self._clip(episode), self.camera(episode, number), Light(self._shots(episode).light)
        bodies = [
            model.pose(motion.trunk[number], motion.angles[number], motion.flat)
            for model, motion in zip(self._models, clip.motions, strict=True)
            if camera.sees(motion.trunk[number, :3], 1.5 * ROBOT_HEIGHT)
        ]
        bodies += self._solids(camera)
        balls, picture = clip.balls(number), self._ground.draw(camera)
        light.cast(picture, camera, [body.corners for body in bodies] + [ball.outline[None] for ball in balls])
        self._raster.clear()
        for body in bodies:
            self._raster.draw_solids(body, camera, light)
        for ball in balls:
            self._raster.draw_ball(ball, camera, light)
        self._draw_bodies(picture, camera)
        return picture

    def _draw_numbers(self, picture: Image.Image, frame: Frame) -> None:
        if not self._numbers:
            return
        camera = self.camera(frame.episode, frame.number)
        for robot, motion in zip(self._match.info.robots, self._clip(frame.episode).motions, strict=True):
            x, y, z = motion.trunk[frame.number, :3]
            if camera.sees(above := np.array([x, y, ROBOT_HEIGHT if motion.flat else z + 0.6 * ROBOT_HEIGHT]), 0.1):
                sprite = label_sprite(str(self._numbers[robot.name]), BACKDROP, TEAMS[robot.team], picture.height // 28)
                stamp(picture, sprite, complex(*camera.project(above)))
