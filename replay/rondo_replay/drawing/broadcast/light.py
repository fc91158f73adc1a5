"""Floodlight and sky: the shade of a surface, and the shadows on the ground."""

import math

import cv2
import numpy as np

from rondo_replay.drawing.broadcast.camera import SUBPIXEL_BITS, Camera, fixed_point

ELEVATION, ASIDE = math.radians(54), math.radians(-58)
"""The lamp is behind the camera and to its left."""
SHADOW_DEPTH, CONTACT_DEPTH = 0.36, 0.3
CONTACT_METRES = 0.035
"""What is nearer to the ground than this also keeps the sky's light off it."""


class Light:
    def __init__(self, bearing: float) -> None:
        """For a camera that mostly looks that way."""
        flat = -np.exp(1j * (bearing + ASIDE)) * math.cos(ELEVATION)
        self._towards = np.array([flat.real, flat.imag, math.sin(ELEVATION)])

    def shade(self, colours: np.ndarray, normals: np.ndarray, camera: Camera) -> np.ndarray:
        """Opaque RGBA as one uint32 each, from RGB and unit normals that are both `[..., 3]`."""
        halfway = self._towards - camera.rotation[2]
        lit = 0.5 + 0.16 * normals[..., 2] + 0.62 * (normals @ self._towards).clip(min=0)
        gloss = 46 * (normals @ halfway / np.linalg.norm(halfway)).clip(min=0) ** 12
        pixels = np.full((*lit.shape, 4), 255, np.uint8)
        pixels[..., :3] = (colours * lit[..., None] + gloss[..., None]).clip(0, 255)
        return pixels.view(np.uint32)[..., 0]

    def cast(self, picture: np.ndarray, camera: Camera, bodies: list[np.ndarray]) -> None:
        """Darken the ground in `picture`. A body is the points `[part, point, 3]` that span its convex parts."""
        slanted = [body - body[..., 2:] * self._towards / self._towards[2] for body in bodies]
        touching = [body[body[..., 2].min(1) < CONTACT_METRES] * [1, 1, 0] for body in bodies]
        _darken(picture, camera, slanted, SHADOW_DEPTH, 0.007)
        for body in touching:
            _darken(picture, camera, [body], CONTACT_DEPTH, 0.012)


def _darken(picture: np.ndarray, camera: Camera, bodies: list[np.ndarray], depth: float, softness: float) -> None:
    """The edge is about `softness` metres wide."""
    if not (outlines := [camera.project(body) for body in bodies if len(body)]):
        return
    distance = camera.position[2] / -camera.rotation[2, 2]
    blur = 2 * round(camera.focal * softness / distance) + 1
    if (box := camera.box(np.concatenate([each.reshape(-1, 2) for each in outlines]), 2 * blur)) is None:
        return
    ground = picture[box]
    light = np.full(ground.shape[:2], 255, np.uint8)
    for part in (part for body in outlines for part in fixed_point(body, box)):
        cv2.fillConvexPoly(light, cv2.convexHull(part), round(255 * (1 - depth)), cv2.LINE_AA, SUBPIXEL_BITS)
    soft = cv2.blur(cv2.blur(light, (blur, blur)), (blur, blur // 4 * 2 + 1))
    ground[:] = cv2.multiply(ground, cv2.cvtColor(soft, cv2.COLOR_GRAY2RGB), scale=1 / 255)
