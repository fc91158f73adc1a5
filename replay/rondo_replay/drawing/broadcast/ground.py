"""The ground: a picture of it from above, seen in perspective."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from rondo_replay.drawing.broadcast.camera import Camera

GRASS, MOWN, SURROUND = (54, 132, 66), (63, 146, 74), (17, 23, 36)
TILE, TEXELS_A_METRE = 0.5, 200
BANDS, BLURS = 12, (0.5, 0.8, 1.3, 2.1, 3.4, 5.5)
"""Lines would flicker in the distance, so each band of the picture takes a copy that is blurred to suit, in texels."""


@dataclass(frozen=True)
class Ground:
    copies: list[np.ndarray]
    """RGBA, which OpenCV warps faster than RGB. One for each of `BLURS`."""
    corner: np.ndarray
    """Of the first texel's centre, in the arena's frame. Columns go along x, and rows along y."""
    texel: float
    """In metres."""
    repeats: bool

    def draw(self, camera: Camera) -> np.ndarray:
        """A new RGB picture. The horizon must be above it."""
        width, height = camera.size
        # OpenCV counts texels in 16 bits, so a picture that repeats starts again near the camera.
        period = self.texel * len(self.copies[0])
        corner = self.corner + self.repeats * np.round(camera.position / period) * [period, period, 0]
        to_texels = np.linalg.inv(camera.homography(corner, *self.texel * np.eye(3)[:2]))
        picture, edges = np.empty((height, width, 4), np.uint8), np.linspace(0, height, BANDS + 1).astype(int)
        middles = np.column_stack([np.full(BANDS + 1, width / 2), edges, np.ones(BANDS + 1)]) @ to_texels.T
        texels_a_row = np.linalg.norm(np.diff(middles[:, :2] / middles[:, 2:], axis=0), axis=1) / np.diff(edges)
        copies = np.searchsorted(BLURS[:-1], 0.35 * texels_a_row)
        border = cv2.BORDER_WRAP if self.repeats else cv2.BORDER_CONSTANT
        for top, bottom, copy in zip(edges.tolist(), edges[1:].tolist(), copies, strict=False):
            band = to_texels @ [[1, 0, 0], [0, 1, top], [0, 0, 1]]
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            cv2.warpPerspective(
                self.copies[copy], band, (width, bottom - top), picture[top:bottom], flags, border, SURROUND
            )
        return cv2.cvtColor(picture, cv2.COLOR_RGBA2RGB)


def open_ground(grain: bool) -> Ground:
    """A lawn without end, mown in squares of `TILE` metres, against which a robot's progress shows."""
    side = round(TILE * TEXELS_A_METRE)
    squares = np.kron(np.indices((4, 4)).sum(0) % 2, np.ones((side, side), int))
    texture = textured(np.array([(*GRASS, 255), (*MOWN, 255)], np.uint8)[squares], grain)
    margin = math.ceil(3 * BLURS[-1])
    padded = cv2.copyMakeBorder(texture, margin, margin, margin, margin, cv2.BORDER_WRAP)
    copies = [cv2.GaussianBlur(padded, (0, 0), blur)[margin:-margin, margin:-margin].copy() for blur in BLURS]
    return Ground(copies, np.zeros(3), 1 / TEXELS_A_METRE, repeats=True)


def textured(texture: np.ndarray, grain: bool) -> np.ndarray:
    if not grain:
        return texture
    blades = np.random.default_rng(0).standard_normal((*texture.shape[:2], 1), np.float32)
    return (texture + 6 * blades).clip(0, 255).astype(np.uint8)
