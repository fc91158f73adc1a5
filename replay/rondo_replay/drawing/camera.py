"""A pinhole camera that never rolls."""

import math

import numpy as np

FIELD_OF_VIEW = math.radians(27)
"""From top to bottom."""
NEAR = 1e-3
"""In metres."""


class Camera:
    """Its own frame has x right, y down and z ahead. A pixel's centre has whole coordinates, as in OpenCV."""

    def __init__(
        self,
        size: tuple[int, int],
        target: np.ndarray,
        bearing: float,
        pitch: float,
        distance: float,
        field_of_view: float = FIELD_OF_VIEW,
    ) -> None:
        """It looks at `target` from `distance` metres, `bearing` radians round from +x and `pitch` radians down."""
        self.size, self.target, self.distance = size, target, distance
        right = np.array([math.sin(bearing), -math.cos(bearing), 0])
        ahead = np.array([math.cos(bearing) * math.cos(pitch), math.sin(bearing) * math.cos(pitch), -math.sin(pitch)])
        self.rotation = np.array([right, np.cross(ahead, right), ahead])
        self.position = target - distance * ahead
        self.focal = size[1] / 2 / math.tan(field_of_view / 2)
        self.centre = (np.array(size) - 1) / 2

    def local(self, points: np.ndarray) -> np.ndarray:
        """`[..., 3]`, from the arena's frame to its own."""
        return (points - self.position) @ self.rotation.T

    def project(self, points: np.ndarray) -> np.ndarray:
        """Columns and rows, `[..., 2]`. What is behind it lands far outside the picture."""
        local = self.local(points)
        return self.centre + self.focal * local[..., :2] / local[..., 2:].clip(min=NEAR)

    def rays(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """`[ray, 3]` in the arena's frame, through those places in the picture. Each goes 1 m ahead."""
        across, down = (columns - self.centre[0]) / self.focal, (rows - self.centre[1]) / self.focal
        return np.column_stack([across, down, np.ones(len(across))]) @ self.rotation
