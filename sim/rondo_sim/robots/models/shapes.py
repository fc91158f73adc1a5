"""Geoms and links as points, in the world's frame."""

from itertools import product

import mujoco
import numpy as np

CORNERS = np.array(list(product((-1, 1), repeat=3)))
WAYS = np.array([np.divide(way, np.linalg.norm(way)) for way in product((-1, 0, 1), repeat=3) if any(way)])
RIM = np.linspace(0, 2 * np.pi, 32, endpoint=False)


def surface(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> np.ndarray:
    """`[point, 3]`, whose convex hull is nearly the geom's."""
    size, kinds = model.geom_size[geom], mujoco.mjtGeom
    centre, axes = data.geom_xpos[geom], data.geom_xmat[geom].reshape(3, 3)
    match kinds(model.geom_type[geom]):
        case kinds.mjGEOM_MESH:
            mesh = model.geom_dataid[geom]
            own = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
        case kinds.mjGEOM_SPHERE:
            own = size[0] * WAYS @ axes
        case kinds.mjGEOM_CAPSULE:
            own = np.vstack([size[0] * WAYS @ axes + [0, 0, end] for end in (-size[1], size[1])])
        case kinds.mjGEOM_CYLINDER:
            own = np.array([[np.cos(turn), np.sin(turn), end] for turn in RIM for end in (-1, 1)]) * size[[0, 0, 1]]
        case kinds.mjGEOM_ELLIPSOID:
            stretched = WAYS @ axes * size
            own = stretched * size / np.linalg.norm(stretched, axis=1, keepdims=True)
        case _:
            own = CORNERS * size
    return centre + own @ axes.T


def inertia_box(model: mujoco.MjModel, data: mujoco.MjData, body: int) -> np.ndarray:
    """The corners of the even box that has a link's mass and inertia."""
    moments = model.body_inertia[body] / max(model.body_mass[body], 1e-9)
    half = np.sqrt(1.5 * (moments.sum() - 2 * moments).clip(min=1e-6))
    return data.xipos[body] + (CORNERS * half.clip(min=0.2 * half.max())) @ data.ximat[body].reshape(3, 3).T
