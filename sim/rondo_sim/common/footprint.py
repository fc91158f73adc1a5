"""How far a geom extends, and the disc or rectangle that stands for it from above."""

from dataclasses import dataclass

import mujoco
import numpy as np

ANGLES = np.radians(np.arange(0, 360, 5))
LEVEL = np.stack([np.cos(ANGLES), np.sin(ANGLES), 0 * ANGLES], 1)
"""Directions all round. A quarter turn is a whole number of them."""


def extents(model: mujoco.MjModel, data: mujoco.MjData, geom: int, ways: np.ndarray) -> np.ndarray:
    """From the geom's own origin, along each of the unit vectors `ways` `[way, 3]`."""
    kinds, half, own = mujoco.mjtGeom, model.geom_size[geom], ways @ data.geom_xmat[geom].reshape(3, 3)
    match kinds(model.geom_type[geom]):
        case kinds.mjGEOM_SPHERE:
            return np.full(len(ways), half[0])
        case kinds.mjGEOM_CAPSULE:
            return half[0] + half[1] * abs(own[:, 2])
        case kinds.mjGEOM_CYLINDER:
            return half[0] * np.hypot(own[:, 0], own[:, 1]) + half[1] * abs(own[:, 2])
        case kinds.mjGEOM_ELLIPSOID:
            return np.linalg.norm(own * half, axis=1)
        case kinds.mjGEOM_MESH:
            mesh = model.mesh(model.geom_dataid[geom])
            return (model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]] @ own.T).max(0)
        case _:
            return abs(own) @ half


@dataclass(frozen=True)
class Footprint:
    """A rectangle, or with a `radius` a disc. Vectors are x and y in the world's frame."""

    centre: np.ndarray
    axis: np.ndarray
    half: np.ndarray
    radius: float
    heights: np.ndarray
    """Of the geom's bottom and top."""


def footprint(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> Footprint:
    """The smaller of the two that hold the geom."""
    origin, frame = data.geom_xpos[geom], data.geom_xmat[geom].reshape(3, 3)
    x, y, _ = frame[:, np.argmin(abs(frame[2]))]
    ways = LEVEL @ np.array([[x, y, 0], [-y, x, 0], [0, 0, 0]]) / np.hypot(x, y)
    *around, below, above = extents(model, data, geom, np.vstack([ways, [0, 0, -1], [0, 0, 1]]))
    heights, sides = origin[2] + np.array([-below, above]), np.reshape(around, (4, -1))
    halves, shifts = (sides[:2] + sides[2:]) / 2, (sides[:2] - sides[2:]) / 2
    best = np.argmin(halves.prod(0))
    axes = ways.reshape(4, -1, 3)[:2, best, :2]
    shift = shifts[:, best] @ axes
    radius = (around - ways[:, :2] @ shift).max()
    if np.pi * radius**2 <= 4 * halves[:, best].prod():
        return Footprint(origin[:2] + shift, axes[0], np.zeros(2), radius, heights)
    return Footprint(origin[:2] + shift, axes[0], halves[:, best], 0.0, heights)
