"""Where the planes of the lidars cut a scene: circles and segments, each fixed to a body."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import mujoco
import numpy as np
from scipy.spatial import ConvexHull, QhullError

from rondo_sim.config.world import WorldConfig
from rondo_sim.sensors.camera.shapes import CUBE, CYLINDER, SPHERE, visible_shapes
from rondo_sim.world.floor_plans import wall_geoms
from rondo_sim.world.scene import SceneModel

_RING = np.exp(1j * np.linspace(0, math.tau, 24, endpoint=False))
CORNERS = {
    CUBE: np.array([*product((-1.0, 1.0), repeat=3)]),
    CYLINDER: np.array([(each.real, each.imag, end) for each in _RING for end in (-1, 1)]),
    SPHERE: np.array([(each.real * up.real, each.imag * up.real, up.imag) for each in _RING[:12] for up in _RING]),
}
"""Of a polyhedron that stands for each unit shape."""
Piece = tuple[bool, Sequence[float]]
"""Whether it is a circle, and its row of `Outlines.places`."""


@dataclass(frozen=True)
class Outlines:
    """Arrays are `[outline, ...]`."""

    level: np.ndarray
    """The index of the height at which it was cut."""
    body: np.ndarray
    """The robots, the objects, the obstacles, and then the world."""
    round: np.ndarray
    places: np.ndarray
    """In the body's frame: x and y of a segment's two ends, or a circle's x, y, radius and 0."""


def outlines(scene: SceneModel, config: WorldConfig, heights: Sequence[float]) -> Outlines:
    """Of what a camera would see, and of the walls, which are as high as any lidar. A planar body is a disc.

    The walls within the arena are left out, as they differ from world to world.
    """
    model, shapes, inner = scene.model, visible_shapes(scene.model), set(wall_geoms(scene.model))
    world = len(scene.bodies) + model.nmocap
    pieces: list[tuple[int, int, Piece]] = []
    for level, height in enumerate(heights):
        if config.has_arena and config.area.walled:
            pieces += [(level, world, wall) for wall in _walls(config.arena.size)]
        discs = [(body, robot.radius) for body, robot in enumerate(scene.robots) if robot.planar]
        pieces += [(level, body, (True, (0, 0, radius, 0))) for body, radius in discs]
        for geom, kind, position, axes in zip(shapes.geom, shapes.kind, shapes.position, shapes.axes, strict=True):
            root = model.body(model.body_rootid[model.geom_bodyid[geom]])
            if geom in inner or ((robot := scene.body_robot[root.id]) >= 0 and scene.robots[robot].planar):
                continue
            body = _owner(scene, root, world)
            floor = 0.0 if body == world else float(root.pos[2])
            pieces += [(level, body, piece) for piece in _cut(kind, position, axes, height - floor)]
    return Outlines(
        level=np.array([level for level, _, _ in pieces], int),
        body=np.array([body for _, body, _ in pieces], int),
        round=np.array([piece[0] for _, _, piece in pieces], bool),
        places=np.array([piece[1] for _, _, piece in pieces], float).reshape(-1, 4),
    )


def _owner(scene: SceneModel, root: mujoco._structs._MjModelBodyViews, world: int) -> int:
    if (robot := int(scene.body_robot[root.id])) >= 0:
        return robot
    if root.name in scene.objects:
        return scene.bodies.index(root.name)
    return len(scene.bodies) + int(root.mocapid[0]) if root.mocapid[0] >= 0 else world


def _walls(size: tuple[float, float]) -> Iterator[Piece]:
    return _sides(np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) * size / 2)


def _sides(corners: np.ndarray) -> Iterator[Piece]:
    return ((False, side) for side in np.hstack([corners, np.roll(corners, -1, 0)]).tolist())


def _cut(kind: int, position: np.ndarray, axes: np.ndarray, height: float) -> Iterator[Piece]:
    """Of a stretched unit shape."""
    extents, rise = np.linalg.norm(axes, axis=0), height - position[2]
    if kind == SPHERE and np.allclose(extents, extents[0]):
        if abs(rise) < extents[0]:
            yield True, (*position[:2], math.sqrt(extents[0] ** 2 - rise**2), 0)
    elif kind == CYLINDER and np.allclose(axes[:2, 2], 0):
        if abs(rise) < extents[2]:
            yield True, (*position[:2], extents[0], 0)
    else:
        corners = CORNERS[kind] @ axes.T
        under, over = corners[corners[:, 2] < rise][:, None], corners[corners[:, 2] >= rise][None]
        crossings = under + (over - under) * (rise - under[..., 2:]) / (over[..., 2:] - under[..., 2:])
        if len(points := crossings[..., :2].reshape(-1, 2) + position[:2]):
            try:
                yield from _sides(points[ConvexHull(points).vertices])
            except QhullError:  # The plane only touches an edge or a corner.
                return
