"""The whole picture, from the ground up."""

import math
from functools import cache, lru_cache

import numpy as np
from PIL import Image

from rondo_core.games.soccer import SoccerRules
from rondo_replay.drawing.colours import BACKDROP, TEAMS
from rondo_replay.drawing.frames import Frame
from rondo_replay.drawing.sprite import label_sprite, stamp
from rondo_replay.games.soccer.markings import Markings
from rondo_replay.games.soccer.view import NOTE_SECONDS
from rondo_replay.match.match import Match
from rondo_replay.video.broadcast.camera import Camera
from rondo_replay.video.broadcast.captions import caption
from rondo_replay.video.broadcast.clip import Clip
from rondo_replay.video.broadcast.direction import ROBOT_HEIGHT
from rondo_replay.video.broadcast.ground import open_ground, pitch_ground
from rondo_replay.video.broadcast.light import Light
from rondo_replay.video.broadcast.posed_model import PosedModel
from rondo_replay.video.broadcast.raster import Raster
from rondo_replay.video.broadcast.solids import Solids
from rondo_replay.video.broadcast.stadium import Boards, Goal
from rondo_replay.video.insets import Insets

SOLO_HOLD_SECONDS = 0.8


class Broadcast:
    """Draws frames of `size` pixels. `grain` gives the grass a texture."""

    def __init__(self, match: Match, size: tuple[int, int], rate: float, grain: bool) -> None:
        self._match, self.size, self._raster, info = match, size, Raster(size), match.info
        puppet = cache(lambda model, team: PosedModel(match.specs[model], team))
        self._puppets = [puppet(robot.model, robot.team) for robot in info.robots]
        markings = Markings(match) if isinstance(info.game, SoccerRules) else None
        self._ground = pitch_ground(markings, info.arena.size, grain) if markings else open_ground(grain)
        self._boards = Boards(info.arena.size) if markings else None
        self._goals = [Goal(markings, team) for team in (0, 1)] if markings else []
        self.hold_seconds = NOTE_SECONDS if markings else SOLO_HOLD_SECONDS
        self._insets = Insets(match, size[0] * 5 // 8)
        numbers = match.shirt_numbers()
        self._numbers = numbers if max(numbers.values()) > 1 else {}
        setting = size[0] / size[1], rate
        self._take = lru_cache(maxsize=1)(lambda episode: Clip(match, match.episodes[episode - 1], *setting))
        self._scene = lru_cache(maxsize=1)(self._draw_scene)

    def draw(self, frame: Frame) -> Image.Image:
        picture = Image.fromarray(self._scene(frame.episode, frame.number))
        self._draw_numbers(picture, frame)
        self._insets.lay_over(picture, frame.time)
        caption(picture, self._match, frame)
        return picture

    def camera(self, episode: int, number: int) -> Camera:
        """At a frame of an episode, numbered as in `Frame`."""
        shots = self._take(episode).shots
        return Camera(self.size, shots.target[number], shots.bearing[number], shots.pitch, shots.distance[number])

    def _draw_scene(self, episode: int, number: int) -> np.ndarray:
        take, camera, raster = self._take(episode), self.camera(episode, number), self._raster
        light = Light(math.pi / 2 if self._goals else take.shots.bearing[0])
        goals = [goal for goal in self._goals if camera.sees(goal.centre, goal.radius)]
        bodies: list[Solids] = [
            puppet.pose(motion.trunk[number], motion.angles[number], motion.flat)
            for puppet, motion in zip(self._puppets, take.motions, strict=True)
            if camera.sees(motion.trunk[number, :3], 1.5 * ROBOT_HEIGHT)
        ]
        bodies += [part for goal in goals for part in goal.frame]
        ball = take.ball(number)

        picture = self._ground.draw(camera)
        light.cast(picture, camera, [body.corners for body in bodies] + ([ball.outline[None]] if ball else []))
        if self._boards:
            self._boards.draw(picture, camera)
        raster.clear()
        for body in bodies:
            raster.draw_solids(body, camera, light)
        if ball:
            raster.draw_ball(ball, camera, light)
        raster.lay_over(picture)
        for goal in goals:
            goal.draw_net(picture, camera, raster)
        return picture

    def _draw_numbers(self, picture: Image.Image, frame: Frame) -> None:
        if not self._numbers:
            return
        camera = self.camera(frame.episode, frame.number)
        for robot, motion in zip(self._match.info.robots, self._take(frame.episode).motions, strict=True):
            x, y, z = motion.trunk[frame.number, :3]
            if camera.sees(above := np.array([x, y, ROBOT_HEIGHT if motion.flat else z + 0.6 * ROBOT_HEIGHT]), 0.1):
                sprite = label_sprite(str(self._numbers[robot.name]), BACKDROP, TEAMS[robot.team], picture.height // 28)
                stamp(picture, sprite, complex(*camera.project(above)))
