"""A pinhole camera that never rolls."""

import math

import numpy as np

FIELD_OF_VIEW = math.radians(27)
"""From top to bottom."""
NEAR = 0.2
"""Nothing closer than this is drawn, in metres."""
SUBPIXEL_BITS = 4
Box = tuple[slice, slice]
"""The rows and the columns of part of a picture."""


class Camera:
    """Its own frame has x right, y down and z ahead. A pixel's centre has whole coordinates, as in OpenCV."""

    def __init__(
        self, size: tuple[int, int], target: np.ndarray, bearing: float, pitch: float, distance: float
    ) -> None:
        """It looks at `target` from `distance` metres, `bearing` radians round from +x and `pitch` radians down."""
        self.size = size
        right = np.array([math.sin(bearing), -math.cos(bearing), 0])
        ahead = np.array([math.cos(bearing) * math.cos(pitch), math.sin(bearing) * math.cos(pitch), -math.sin(pitch)])
        self.rotation = np.array([right, np.cross(ahead, right), ahead])
        self.position = target - distance * ahead
        self.focal = size[1] / 2 / math.tan(FIELD_OF_VIEW / 2)
        self.centre = (np.array(size) - 1) / 2
        self._lens = np.array([[self.focal, 0, self.centre[0]], [0, self.focal, self.centre[1]], [0, 0, 1]])

    def local(self, points: np.ndarray) -> np.ndarray:
        """`[..., 3]`, from the arena's frame to its own."""
        return (points - self.position) @ self.rotation.T

    def project(self, points: np.ndarray) -> np.ndarray:
        """Columns and rows, `[..., 2]`. What is behind it lands far outside the picture."""
        local = self.local(points)
        return self.centre + self.focal * local[..., :2] / local[..., 2:].clip(min=NEAR / 10)

    def sees(self, point: np.ndarray, radius: float) -> bool:
        """Whether any of a sphere may be in the picture."""
        *across, depth = self.local(point)
        return bool(depth > NEAR and (np.abs(across) < self.centre / self.focal * depth + 1.2 * radius).all())

    def homography(self, corner: np.ndarray, across: np.ndarray, down: np.ndarray) -> np.ndarray:
        """From the point `corner + u * across + v * down` of a plane, as u, v, 1, to its pixel times its depth."""
        return self._lens @ self.rotation @ np.column_stack([across, down, corner - self.position])

    def box(self, pixels: np.ndarray, margin: int = 1) -> Box | None:
        """The part of the picture that holds the pixels `[..., 2]`, if any does."""
        pixels = pixels.reshape(-1, 2)
        left, top = np.clip(np.floor(pixels.min(0)) - margin, 0, self.size).astype(int).tolist()
        right, bottom = np.clip(np.ceil(pixels.max(0)) + margin + 1, 0, self.size).astype(int).tolist()
        return (slice(top, bottom), slice(left, right)) if left < right and top < bottom else None


def fixed_point(pixels: np.ndarray, box: Box) -> np.ndarray:
    """As OpenCV's pens take them, with `SUBPIXEL_BITS`, from the corner of `box`."""
    return ((pixels - (box[1].start, box[0].start)).clip(-30_000, 30_000) * 2**SUBPIXEL_BITS).round().astype(np.int32)
