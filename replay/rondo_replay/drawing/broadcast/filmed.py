"""The room and the looks that an episode's cameras saw, in place of a game's own scenery."""

import logging
from functools import cache, partial

import cv2
import mujoco
import numpy as np

from rondo_core.arena import PlayingArea
from rondo_core.errors import RondoError
from rondo_core.log.scenery import Rgb, SceneryRecord
from rondo_replay.drawing.broadcast.football import spots
from rondo_replay.drawing.broadcast.ground import FloorTexture
from rondo_replay.drawing.broadcast.stage import Prop
from rondo_replay.drawing.camera import Camera
from rondo_replay.drawing.colours import Colour
from rondo_replay.drawing.rays import Pattern
from rondo_sim.sensors.camera.backdrop import room_colours
from rondo_sim.sensors.camera.room import Room

TEXELS = 1400
"""Along the arena's longer side."""

log = logging.getLogger(__name__)


class FilmedSet:
    def __init__(self, scenery: SceneryRecord, area: PlayingArea) -> None:
        self._room, self._half = _room(scenery.room, scenery.enlarge), np.divide(area.arena.size, 2)
        self.paints: dict[str, Colour | Pattern] = {name: _levels(each) for name, each in scenery.colours.items()}
        """By the names of `camera.looks`."""
        for name, (colour, share) in scenery.patches.items():
            self.paints[name] = partial(spots, _levels(scenery.colours.get(name, (1, 1, 1))), _levels(colour), share)
        self.props = []
        for each in scenery.fittings:
            kind = getattr(mujoco.mjtGeom, f"mjGEOM_{each.shape.upper()}")
            size = (*each.half_size[1:], 0) if each.shape == "cylinder" else each.half_size
            quat = each.orientation if np.linalg.norm(each.orientation) > 0.5 else (1, 0, 0, 0)
            self.props.append(
                [Prop({"type": kind, "size": size, "pos": each.position, "quat": quat}, _levels(each.colour))]
            )
        self._ground = self._painted(scenery, area)

    def floor(self, camera: Camera, places: np.ndarray, pixels: tuple[int, int]) -> np.ndarray:
        """As a `Floor`. What stands between the camera and the arena is left out."""
        points = np.pad(places.astype(float), ((0, 0), (0, 0), (0, 1)))
        rays = points - camera.position
        half, start = np.array(self._room.info.clear[:2]), camera.position[:2]
        pace = np.where(rays[..., :2] < 0, -1, 1) / abs(rays[..., :2]).clip(1e-9)
        entries = (-np.sign(pace) * half - start) * pace
        origins = camera.position + entries.max(-1, keepdims=True).clip(0, 0.999) * rays
        rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
        around = cv2.resize((255 * room_colours(self._room, origins, rays)).clip(0, 255).astype(np.uint8), pixels)
        within = (abs(cv2.resize(places, pixels)) < self._half).all(-1, keepdims=True)
        return np.where(within, self._ground(places, pixels), around)

    def _painted(self, scenery: SceneryRecord, area: PlayingArea) -> FloorTexture:
        scale = TEXELS / max(area.arena.size)
        columns, rows = (2 * scale * self._half).round().astype(int) + 8
        x, y = np.meshgrid(np.arange(columns) - (columns - 1) / 2, (rows - 1) / 2 - np.arange(rows))
        above = np.dstack([x, y, np.ones_like(x)]) / scale
        floor = (
            np.broadcast_to(scenery.floor, above.shape)
            if scenery.floor
            else room_colours(self._room, above, np.array([0, 0, -1]))
        )
        texels = (255 * floor).astype(np.uint8, order="C")

        def texel(point: complex) -> tuple[int, int]:
            return round((columns - 1) / 2 + scale * point.real), round((rows - 1) / 2 - scale * point.imag)

        if scenery.lines:
            pen = _levels(scenery.lines[0]), int(np.clip(round(scale * scenery.lines[1]), 1, TEXELS)), cv2.LINE_AA
            for start, end in area.lines:
                cv2.line(texels, texel(start), texel(end), *pen)
            for centre, radius in area.circles:
                cv2.circle(texels, texel(centre), round(scale * radius), *pen)
        return FloorTexture(texels, 0j, scale)


@cache
def _room(name: str, enlarge: float) -> Room:
    try:
        return Room.plain() if name == "plain" else Room.load(name).enlarged(enlarge)
    except RondoError as reason:
        log.warning("The video has a plain room in place of the one that the cameras saw: %s", reason)
        return Room.plain()


def _levels(colour: Rgb) -> Colour:
    red, green, blue = (round(255 * level) for level in colour)
    return red, green, blue
