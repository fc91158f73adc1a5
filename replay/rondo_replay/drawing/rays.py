"""Pictures of a MuJoCo model by MuJoCo's ray caster, which meets every kind of geom and needs no OpenGL."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from typing import NamedTuple

import cv2
import mujoco
import numpy as np

from rondo_replay.drawing.camera import NEAR, Camera
from rondo_sim.common.cores import cores

SOLID, GROUND, HIDDEN = 0, 1, 2
"""The groups into which a model's geoms must be sorted."""
SUBPIXELS = np.array([(-3, -1), (1, -3), (3, 1), (-1, 3)]) / 8
"""Of a pixel on an edge. No two share a row or a column, so upright and level edges get five levels."""
EDGE_CONTRAST = 24
GROUND_STEP, UNEVEN_STEP = 3, 2
"""The ground is smooth and shadows are soft, so one ray does for a square of this many pixels a side."""
SUN_DISTANCE = 20
"""In distances of the camera from its target."""
AMBIENT, SKY, SUN, GLOSS, SHADOW = 0.52, 0.16, 0.58, 40, 0.62
"""Shares of a surface's colour, the highlight in levels of 255, and the light that is left in a shadow."""
MOST_THREADS = 8
CORNERS = np.array(list(product((-1, 1), repeat=3)))

Pattern = Callable[[np.ndarray], np.ndarray]
"""From points `[point, 3]` of a geom's surface, in its frame, to their RGB."""
Floor = Callable[[np.ndarray, tuple[int, int]], np.ndarray]
"""From the places x, y on the ground that a coarse grid shows, `[row, column, 2]`, to a picture of some size."""


class Hits(NamedTuple):
    """For each ray. One that meets nothing has the geom −1."""

    geom: np.ndarray
    distance: np.ndarray
    """In lengths of the ray."""
    normal: np.ndarray


class RayCaster:
    """Draws the model as `data` has it placed. `sun` is the unit vector towards the light."""

    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        colours: np.ndarray,
        patterns: Mapping[int, Pattern] | None = None,
    ) -> None:
        """`colours` is RGB to 255, `[geom, 3]`, for the geoms that have none of the `patterns`."""
        self._model, self._data, self._colours, self._patterns = model, data, colours, patterns or {}
        self._scratch = [mujoco.MjData(model) for _ in range(min(cores(), MOST_THREADS))]

    def draw_ground(self, camera: Camera, sun: np.ndarray, floor: Floor) -> np.ndarray:
        """A new picture of the group `GROUND`, which must fill it, with the shadows of the solids."""
        step = UNEVEN_STEP if self._model.nhfield else GROUND_STEP
        width, height = (side // step for side in camera.size)
        rows, columns = np.indices((height, width)).reshape(2, -1) + 0.5
        rays = camera.rays(columns * camera.size[0] / width - 0.5, rows * camera.size[1] / height - 0.5)
        hits = self._cast(camera.position, rays, GROUND)
        points = camera.position + hits.distance[:, None] * rays
        lamp = camera.target + SUN_DISTANCE * camera.distance * sun
        shaded = self._cast(lamp, points - lamp, SOLID)
        # Level ground keeps its colour, and the riser of a step is darker whichever way it faces.
        light = (1 + 0.8 * (hits.normal @ sun - sun[2] + hits.normal[:, 2] - 1)).clip(SHADOW / 1.5)
        light[(shaded.geom >= 0) & (shaded.distance < 1)] *= SHADOW
        light = cv2.GaussianBlur(light.astype(np.float32).reshape(height, width), (0, 0), 0.8)
        places = points[:, :2].astype(np.float32).reshape(height, width, 2)
        levels = cv2.cvtColor(cv2.resize(cv2.convertScaleAbs(light, alpha=128), camera.size), cv2.COLOR_GRAY2RGB)
        return cv2.multiply(floor(places, camera.size), levels, scale=1 / 128)

    def draw_solids(self, picture: np.ndarray, camera: Camera, sun: np.ndarray) -> None:
        """Over `picture`: a ray for each pixel that a solid may cover, and more where that finds an edge."""
        pixels, behind = picture.reshape(-1, 3), picture.reshape(-1, 3).copy()
        covered = np.flatnonzero(self._coverage(camera))
        rows, columns = np.divmod(covered, camera.size[0])
        met, colours = self._shade(camera, sun, camera.rays(columns, rows))
        pixels[covered[met]] = colours
        layer = np.zeros(len(pixels), np.uint8)
        layer[covered[met]] = 2 * EDGE_CONTRAST + 0.75 * colours.max(1)
        contrast = cv2.morphologyEx(layer.reshape(picture.shape[:2]), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        edges = np.flatnonzero(contrast > EDGE_CONTRAST)
        rows, columns = np.divmod(edges[:, None], camera.size[0])
        rays = camera.rays((columns + SUBPIXELS[:, 0]).ravel(), (rows + SUBPIXELS[:, 1]).ravel())
        samples = np.repeat(behind[edges], len(SUBPIXELS), 0).astype(np.float32)
        met, colours = self._shade(camera, sun, rays)
        samples[met] = colours
        pixels[edges] = np.einsum("psc->pc", samples.reshape(-1, len(SUBPIXELS), 3)) / len(SUBPIXELS) + 0.5

    def _coverage(self, camera: Camera) -> np.ndarray:
        """The mask of the rectangles round the solids."""
        corners = box_corners(self._model, self._data, np.flatnonzero(self._model.geom_group == SOLID))
        pixels = camera.project(corners[camera.local(corners)[..., 2].max(1) > NEAR])
        boxes = np.hstack([pixels.min(1), pixels.max(1) + 2]).clip(0, camera.size * 2).astype(int)
        mask = np.zeros(camera.size[::-1], bool)
        for left, top, right, bottom in boxes.tolist():
            mask[top:bottom, left:right] = True
        return mask

    def _shade(self, camera: Camera, sun: np.ndarray, rays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The indices of the rays that meet a solid before the ground, and the RGB that those see."""
        hits = self._cast(camera.position, rays, SOLID, GROUND)
        met = np.flatnonzero((hits.geom >= 0) & (self._model.geom_group[hits.geom] == SOLID))
        geoms, normals = hits.geom[met], hits.normal.take(met, 0)
        colours = self._colours.take(geoms, 0)
        for geom in self._patterns.keys() & set(np.flatnonzero(np.bincount(geoms)).tolist()):
            own = geoms == geom
            points = camera.position - self._data.geom_xpos[geom] + hits.distance[met[own], None] * rays[met[own]]
            colours[own] = self._patterns[geom](points @ self._data.geom_xmat[geom].reshape(3, 3))
        # A vendor's mesh may have faces that are wound the wrong way round.
        normals *= -np.sign(np.einsum("ri,ri->r", normals, rays.take(met, 0)))[:, None]
        halfway = (sun - camera.rotation[2]) / np.linalg.norm(sun - camera.rotation[2])
        light = AMBIENT + SKY * normals[:, 2] + SUN * (normals @ sun).clip(0)
        gloss = GLOSS * (normals @ halfway).clip(0) ** 12
        return met, (colours * light[:, None] + gloss[:, None]).clip(0, 255)

    def _cast(self, origin: np.ndarray, rays: np.ndarray, *groups: int) -> Hits:
        """The cores share out the rays. Each needs an `MjData` of its own, for its stack."""
        hits = Hits(np.empty(len(rays), np.int32), np.empty(len(rays)), np.empty_like(rays))
        wanted = np.isin(range(mujoco.mjNGROUP), groups).astype(np.uint8)

        def cast(data: mujoco.MjData, part: np.ndarray, *found: np.ndarray) -> None:
            mujoco.mj_copyData(data, self._model, self._data)
            mujoco.mj_multiRay(
                self._model, data, origin, part.ravel(), wanted, 1, -1, *map(np.ravel, found), len(part), 1e9
            )

        if threads := min(len(self._scratch), len(rays)):
            with ThreadPoolExecutor(threads) as pool:
                list(pool.map(cast, self._scratch, *(np.array_split(each, threads) for each in (rays, *hits))))
        return hits


def box_corners(model: mujoco.MjModel, data: mujoco.MjData, geoms: np.ndarray) -> np.ndarray:
    """Of the box round each of those geoms, `[geom, 8, 3]`, in the world's frame."""
    centres, halves = np.hsplit(model.geom_aabb[geoms], 2)
    own = centres[:, None] + CORNERS * halves[:, None]
    return data.geom_xpos[geoms, None] + own @ data.geom_xmat[geoms].reshape(-1, 3, 3).transpose(0, 2, 1)
