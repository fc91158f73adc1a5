"""Photos of a room, and where each was taken."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from rondo_calibration.images import read_image
from rondo_core.errors import RondoError
from rondo_core.lens import Lens

MIN_VIEWS, MAX_VIEWS = 8, 1_000


@dataclass(frozen=True)
class Similarity:
    """x → scale · rotation · x + shift."""

    scale: float
    rotation: np.ndarray
    shift: np.ndarray

    @staticmethod
    def of(matrix: np.ndarray) -> "Similarity":
        scale = float(np.cbrt(np.linalg.det(matrix[:3, :3])))
        return Similarity(scale, matrix[:3, :3] / scale, matrix[:3, 3])

    @property
    def matrix(self) -> np.ndarray:
        return np.block([[self.scale * self.rotation, self.shift[:, None]], [np.eye(4)[3:]]])

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return self.scale * points @ self.rotation.T + self.shift


@dataclass(frozen=True)
class View:
    name: str
    """What the user calls the photo."""
    path: Path
    """Of the photo, or of a smaller copy."""
    lens: Lens
    """In the pixels of the user's own photo."""
    position: np.ndarray
    rotation: np.ndarray
    """From OpenCV's camera axes (right, down, forward) to the world's."""
    landmarks: np.ndarray
    """The points `[n, 3]` of the room that COLMAP found in this photo, if it is known which."""
    held_out: bool = False

    def picture(self, size: tuple[int, int] | None = None) -> np.ndarray:
        """RGB uint8, averaged down or stretched to a width and height."""
        try:
            image = read_image(self.path)
        except RondoError as reason:
            raise RondoError(f"{self.path}: {reason}") from None
        return cv2.resize(image, size, interpolation=cv2.INTER_AREA) if size else image

    def directions(self, width: int, height: int) -> np.ndarray:
        """Through the pixels `[row, column, 3]` of the photo stretched to this size."""
        return self.lens.resized(width, height).rays() @ self.rotation.T

    def direction(self, pixels: np.ndarray) -> np.ndarray:
        """Through pixels `[n, 2]` of the user's own photo."""
        return self.lens.unproject(pixels.reshape(-1, 2)) @ self.rotation.T

    def frames(self, points: np.ndarray) -> np.ndarray:
        """Whether points `[..., 3]` lie within the photo's edges, hidden or not."""
        rays, local = self.lens.resized(33, 33).rays(), (points - self.position) @ self.rotation
        edges, depth = rays[..., :2] / rays[..., 2:], local[..., 2:]
        low, high = np.array([edges[16, 0, 0], edges[0, 16, 1]]), np.array([edges[16, -1, 0], edges[-1, 16, 1]])
        return ((local[..., :2] > low * depth) & (local[..., :2] < high * depth)).all(-1)

    def moved(self, by: Similarity) -> "View":
        rotation = by.rotation @ self.rotation
        return replace(self, position=by(self.position), rotation=rotation, landmarks=by(self.landmarks))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def check_count(count: int, source: Path, what: str = "usable photos") -> None:
    if count < MIN_VIEWS:
        raise RondoError(
            f"too few views: {source} has {count} {what}; a room needs {MIN_VIEWS}, and 60 or more is best"
        )
    if count > MAX_VIEWS:
        raise RondoError(f"{source} has {count:,} photos, over the limit of {MAX_VIEWS:,}; about 100 are enough")


def hold_out(views: list[View]) -> list[View]:
    """Every tenth photo is kept from the NeRF, to check it."""
    return [replace(view, held_out=index % 10 == 5) for index, view in enumerate(views)]
