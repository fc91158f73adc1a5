"""The geoms that a camera sees, each as a stretched unit sphere, cylinder or cube, and where a ray meets one."""

from collections.abc import Mapping
from dataclasses import dataclass

import mujoco
import numpy as np
import warp as wp

SPHERE, CYLINDER, CUBE = 0, 1, 2
MISS = 1e9
SHOWN_GROUPS = 3
"""As in MuJoCo's viewer, higher groups are for collisions alone."""
SLENDER = 0.009
"""A rod or a stud with a smaller radius, in metres, is left out: at half a metre it fills a fraction of a pixel."""


@dataclass(frozen=True)
class Shapes:
    """Arrays are `[shape, ...]`. Joints are at rest, so each shape is fixed to one of `Simulation.poses`."""

    geom: np.ndarray
    kind: np.ndarray
    body: np.ndarray
    """The free bodies in order, then the mocap bodies, then the world."""
    position: np.ndarray
    axes: np.ndarray
    """`[shape, 3, 3]`, in the body's frame like `position`: its columns are the shape's three half-extents."""
    colour: np.ndarray


def visible_shapes(model: mujoco.MjModel, angles: Mapping[str, float] | None = None) -> Shapes:
    """A mesh is drawn as its bounding box. `angles` are of joints that rest elsewhere than at 0."""
    data, kinds = mujoco.MjData(model), mujoco.mjtGeom
    for joint, angle in (angles or {}).items():
        data.joint(joint).qpos = angle
    mujoco.mj_kinematics(model, data)
    free = model.jnt_bodyid[model.jnt_type == mujoco.mjtJoint.mjJNT_FREE]
    roots = [*free, *np.flatnonzero(model.body_mocapid >= 0), 0]
    rows = []
    for geom in np.flatnonzero((model.geom_group < SHOWN_GROUPS) & (model.geom_type != kinds.mjGEOM_PLANE)):
        material, root = model.geom_matid[geom], model.body_rootid[model.geom_bodyid[geom]]
        *colour, opacity = model.mat_rgba[material] if material >= 0 else model.geom_rgba[geom]
        root = root if root in roots else 0
        to_body, turn = data.xmat[root].reshape(3, 3).T, data.geom_xmat[geom].reshape(3, 3)
        centre, extent = model.geom_aabb[geom].reshape(2, 3)
        match kinds(model.geom_type[geom]):
            case kinds.mjGEOM_SPHERE | kinds.mjGEOM_ELLIPSOID:
                parts = [(SPHERE, centre, extent)]
            case kinds.mjGEOM_CYLINDER:
                parts = [(CYLINDER, centre, extent)]
            case kinds.mjGEOM_CAPSULE:
                end = np.array([0, 0, model.geom_size[geom, 1]])
                parts = [(SPHERE, side * end, extent - end) for side in (1, -1)]
                parts += [(CYLINDER, centre, extent * [1, 1, 0] + end)]
            case _:
                parts = [(CUBE, centre, extent)]
        for kind, offset, size in parts if opacity and np.median(extent) >= SLENDER else ():
            position = to_body @ (data.geom_xpos[geom] + turn @ offset - data.xpos[root])
            rows.append((geom, kind, roots.index(root), position, to_body @ turn * size, colour))
    return Shapes(*map(np.array, zip(*rows, strict=True)))


@wp.func
def meet(kind: int, origin: wp.vec3, direction: wp.vec3) -> wp.vec4:
    """In the unit shape's frame: the normal where a ray from outside first meets it, and the ray's parameter."""
    near, far, normal = -MISS, MISS, wp.vec3()
    if kind != CUBE:
        curved = wp.vec3(1.0, 1.0, wp.where(kind == SPHERE, 1.0, 0.0))
        o, d = wp.cw_mul(origin, curved), wp.cw_mul(direction, curved)
        a, b = wp.dot(d, d) + 1e-9, wp.dot(o, d)
        square = b * b - a * (wp.dot(o, o) - 1.0)
        if square < 0.0:
            return wp.vec4(0.0, 0.0, 0.0, MISS)
        near, far = (-b - wp.sqrt(square)) / a, (-b + wp.sqrt(square)) / a
        normal = o + near * d
    for axis in range(3):
        if kind == CUBE or (kind == CYLINDER and axis == 2):
            side = wp.sign(direction[axis])
            pace, along = 1.0 / wp.max(wp.abs(direction[axis]), 1e-6), side * origin[axis]
            far = wp.min(far, (1.0 - along) * pace)
            if (-1.0 - along) * pace > near:
                near, normal = (-1.0 - along) * pace, wp.vec3()
                normal[axis] = -side
    return wp.vec4(normal[0], normal[1], normal[2], wp.where(near > 0.0 and near < far, near, MISS))


@wp.func
def on_a_patch(point: wp.vec3, share: float) -> bool:
    """Whether a point of the unit sphere is on one of twelve round patches, which cover that share of it.

    They lie at the corners of an icosahedron.
    """
    x, y, z = wp.abs(point[0]), wp.abs(point[1]), wp.abs(point[2])
    return wp.max(0.8507 * wp.vec3(x, y, z) + 0.5257 * wp.vec3(y, z, x)) > 1.0 - share / 6.0
