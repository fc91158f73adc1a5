"""Where in a room a robot's frames were taken, found by comparing thumbnails with the room's own."""

import numpy as np
from scipy.spatial.transform import Rotation

from rondo_core.camera import Camera
from rondo_core.colour import ColourFit
from rondo_core.lens import FROM_OPTICAL
from rondo_sim.sensors.camera.backdrop import room_colours
from rondo_sim.sensors.camera.room import Room

THUMBNAIL = (16, 12)
RAYS = 2
"""Along each side of a thumbnail's pixel."""
SURVEY, TRIES = 3_000, 32
STEP = np.array([0.4, 0.4, 0.15, 0.04])
"""About the gap between neighbours in the survey."""
OUTLIER = 25
"""A colour this many levels off is of something that the room lacks, such as a ball or a wall, and costs no more."""


class Viewpoints:
    """A pose is x, y, yaw and pitch, in the arena's frame. Thumbnails are uint8 `[view, pixel, 3]`."""

    def __init__(self, room: Room, camera: Camera) -> None:
        self._room, self._height, self._random = room, camera.position[2], np.random.default_rng(0)
        rays = camera.lens.resized(THUMBNAIL[0] * RAYS, THUMBNAIL[1] * RAYS).rays() @ FROM_OPTICAL.T
        rays = rays.reshape(THUMBNAIL[1], RAYS, THUMBNAIL[0], RAYS, 3).transpose(1, 3, 0, 2, 4)
        self._rays = rays.reshape(-1, 3).astype(np.float32)
        x, y, _ = room.info.clear
        self._most = np.array([x, y, np.inf, camera.pitch + 0.25])
        self._least = np.array([-x, -y, -np.inf, camera.pitch - 0.25])
        middle, spread = np.array([0, 0, 0, camera.pitch]), np.array([0.9 * x, 0.9 * y, np.pi, 0.05])
        self._poses = middle + spread * self._random.uniform(-1, 1, (SURVEY, 4))
        self.survey = self._draw(self._poses)
        """Thumbnails from all over the room."""

    def nearest(self, frames: np.ndarray, look: ColourFit) -> np.ndarray:
        """The pose in the survey that is most like each frame. `look` gives the room the frames' colours."""
        survey = look.apply(self.survey)
        return self._poses[[_mismatch(survey, frame).argmin() for frame in frames]]

    def improve(
        self, frames: np.ndarray, look: ColourFit, poses: np.ndarray, reach: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each frame, the best of some poses about its own, and its thumbnail. `reach` scales `STEP`."""
        steps = reach * STEP * self._random.normal(size=(len(poses), TRIES, 4))
        steps[:, 0] = 0
        tries = (poses[:, None] + steps).clip(self._least, self._most)
        views = self._draw(tries.reshape(-1, 4)).reshape(len(poses), TRIES, -1, 3)
        best = np.arange(len(poses)), _mismatch(look.apply(views), frames[:, None]).argmin(1)
        return tries[best], views[best]

    def _draw(self, poses: np.ndarray) -> np.ndarray:
        axes = Rotation.from_euler("ZY", poses[:, 2:]).as_matrix().mT.astype(np.float32)
        origins = np.insert(poses[:, :2], 2, self._height, axis=1).astype(np.float32)
        colours = room_colours(self._room, origins[:, None], self._rays @ axes)
        return np.rint(255 * colours.reshape(len(poses), RAYS**2, -1, 3).mean(1)).clip(0, 255).astype(np.uint8)


def _mismatch(views: np.ndarray, frames: np.ndarray) -> np.ndarray:
    return np.abs(views.astype(np.int16) - frames).clip(max=OUTLIER).sum((-2, -1), dtype=np.int32)
