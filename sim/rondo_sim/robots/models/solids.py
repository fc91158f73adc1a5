"""A few capsules, spheres and boxes in place of a vendor's collision geoms, which are slow or meet only the floor."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from rondo_sim.robots.contacts import FLOOR_BIT, STANDING_BIT
from rondo_sim.robots.files.meshes import UNFELT, UNSEEN, collides, lacking
from rondo_sim.robots.model_file import UNDRAWN
from rondo_sim.robots.models.shapes import CORNERS, inertia_box, surface

KINDS = mujoco.mjtGeom
MOST_EACH, LEAST_SHARE = 3, 0.1
"""A link keeps this many solids, each of at least this share of the volume of its largest."""
SCANT = 0.5
"""Solids that reach less than this share as far as a link's visual do not stand for it."""
ROUND = 1.6
"""A part whose cross-section is no more oblong than this gets a capsule."""
HEAVY = 0.15
"""A link with this share of the robot's mass gets a box, on which it can lie still."""
CONTACT = {"contype": FLOOR_BIT | STANDING_BIT, "conaffinity": STANDING_BIT, "condim": 3, "priority": 0, "margin": 0}
CONTACT_LAW = {"friction": [1, 0.005, 0.0001], "solref": [0.02, 1], "solimp": [0.97, 0.99, 0.001, 0.5, 2], "gap": 0}


@dataclass(frozen=True)
class Solid:
    """In the world's frame. A capsule lies along its third axis."""

    kind: mujoco.mjtGeom
    centre: np.ndarray
    axes: np.ndarray
    size: np.ndarray

    @property
    def half(self) -> np.ndarray:
        """Of the box around it."""
        if self.kind == KINDS.mjGEOM_BOX:
            return self.size
        return self.size[0] + np.array([0, 0, self.size[1] * (self.kind == KINDS.mjGEOM_CAPSULE)])

    def covers(self, other: "Solid") -> bool:
        corners = other.centre + (CORNERS * 0.7 * other.half) @ other.axes.T
        return bool((abs((corners - self.centre) @ self.axes) < 1.1 * self.half).all())


def fit_solids(spec: mujoco.MjSpec, data: mujoco.MjData, feet: Sequence[int], sheltered: float) -> None:
    """`data` has the model in its stance. A link between two others that reaches less than `sheltered` gets none."""
    model, bodies = data.model, spec.bodies
    fitted = {body: _solids_of(data, body, feet, sheltered) for body in range(1, model.nbody)}
    for index, solids in fitted.items():
        body = bodies[index]
        _keep_inertia(body, model.body(index))
        drawn = any(geom.group < UNDRAWN and not collides(geom) for geom in body.geoms)
        for geom in filter(collides, body.geoms):
            if not drawn and geom.group < UNDRAWN and geom.type == KINDS.mjGEOM_MESH:
                geom.contype = geom.conaffinity = 0
            else:
                spec.delete(geom)
        whole = index not in lacking(model, UNSEEN) and any(geom.group < UNDRAWN for geom in body.geoms)
        group = UNDRAWN if whole else 0
        frame, quat = data.xmat[index].reshape(3, 3), np.empty(4)
        for solid in solids:
            mujoco.mju_mat2Quat(quat, (frame.T @ solid.axes).ravel())
            place = {"pos": (solid.centre - data.xpos[index]) @ frame, "quat": quat, "size": solid.size}
            body.add_geom(type=solid.kind, group=group, mass=0, **place, **CONTACT, **CONTACT_LAW)
    used = {geom.meshname for geom in spec.geoms}
    for mesh in (mesh for mesh in spec.meshes if mesh.name not in used):
        spec.delete(mesh)


def exclude_neighbours(spec: mujoco.MjSpec, data: mujoco.MjData, margin: float) -> None:
    """Links with no solid between them, which a rough fit would keep from moving, and those that touch in `data`."""
    model, geoms = data.model, np.flatnonzero(data.model.geom_contype)
    above = model.body_parentid.copy()
    for body in range(1, model.nbody):
        if above[body] not in model.geom_bodyid[geoms]:
            above[body] = above[above[body]]
    pairs = set()
    for first, second in combinations(geoms, 2):
        upper, lower = model.geom_bodyid[[first, second]]
        near = upper == above[lower] or mujoco.mj_geomDistance(model, data, first, second, 2 * margin, None) < margin
        if near and upper not in (lower, model.body_parentid[lower]):
            pairs.add((model.body(upper).name, model.body(lower).name))
    for upper, lower in sorted(pairs):
        spec.add_exclude(bodyname1=upper, bodyname2=lower)


def shape_of(model: mujoco.MjModel, body: int, is_foot: bool) -> list[int]:
    """The geoms that best tell a link's shape: its solids, unless they are a small part of it, or else all."""
    own = np.flatnonzero(model.geom_bodyid == body)
    solid = (model.geom_contype | model.geom_conaffinity)[own] > 0
    if not solid.any() or is_foot:
        return (own[solid] if solid.any() else own).tolist()
    places, reaches = model.geom_pos[own], model.geom_rbound[own]
    # Such as a hand that is only drawn, on a wrist that collides.
    outside = (np.linalg.norm(places[:, None] - places[solid], axis=2) > reaches[solid]).all(1)
    scant = reaches[solid].sum() < SCANT * reaches.max() or (reaches[outside] > reaches[solid].max()).any()
    return (own if scant or body in lacking(model, UNFELT) else own[solid]).tolist()


def _solids_of(data: mujoco.MjData, body: int, feet: Sequence[int], sheltered: float) -> list[Solid]:
    model, geoms = data.model, shape_of(data.model, body, body in feet)
    clouds = [surface(model, data, geom) for geom in geoms]
    heavy = model.body_mass[body] > HEAVY * model.body_mass.sum()
    solids = [
        _as_it_is(data, geom) or _fit(data, body, cloud, heavy) for geom, cloud in zip(geoms, clouds, strict=True)
    ]
    unknown = body in lacking(model, UNFELT) if geoms else body in lacking(model, UNFELT, UNSEEN)
    if unknown and not (geoms and body in feet):
        clouds.append(inertia_box(model, data, body))
        solids.append(_fit(data, body, clouds[-1], heavy))
    if not solids:
        return []
    points = np.vstack(clouds)
    reach = max(np.linalg.norm(np.ptp(points, axis=0)) / 2, model.geom_rbound[model.geom_bodyid == body].max(initial=0))
    if body > 1 and body in model.body_parentid and reach < sheltered:
        return []
    kept = []
    if body in feet:
        if len(feet) == 2 and (box := _flat_foot(data, body, geoms, points)):
            return [box]
        floor = points[:, 2].min()
        kept = [solid for solid, cloud in zip(solids, clouds, strict=True) if cloud[:, 2].min() < floor + 0.002]
    solids.sort(key=lambda solid: -solid.half.prod())
    for solid in solids:
        worthwhile = solid.half.prod() > LEAST_SHARE * solids[0].half.prod() and len(kept) < MOST_EACH
        if worthwhile and not any(each is solid or each.covers(solid) for each in kept):
            kept.append(solid)
    return kept


def _flat_foot(data: mujoco.MjData, body: int, geoms: list[int], points: np.ndarray) -> Solid | None:
    """A box on its sole, in place of meshes, or of spheres at its corners that a ball would pass between."""
    kinds, floor = data.model.geom_type[geoms], points[:, 2].min()
    length, height = np.ptp(points[:, 0]), np.ptp(points[:, 2])
    plain = len(geoms) in (1, 2) and np.isin(kinds, [KINDS.mjGEOM_BOX, KINDS.mjGEOM_CAPSULE]).all()
    if plain or height > 0.9 * length:
        return None
    low, high = (pick(points[points[:, 2] < floor + 0.06 * length], axis=0) for pick in (np.min, np.max))
    high[2] = floor + np.clip(data.xpos[body, 2] - floor, 0.1 * length, 0.2 * length)
    half = np.maximum((high - low) / 2, 0.04 * length)
    return Solid(KINDS.mjGEOM_BOX, (low + high) / 2, np.eye(3), half)


def _as_it_is(data: mujoco.MjData, geom: int) -> Solid | None:
    if (kind := KINDS(data.model.geom_type[geom])) in (KINDS.mjGEOM_SPHERE, KINDS.mjGEOM_CAPSULE, KINDS.mjGEOM_BOX):
        return Solid(kind, data.geom_xpos[geom], data.geom_xmat[geom].reshape(3, 3), data.model.geom_size[geom])
    return None


def _fit(data: mujoco.MjData, body: int, points: np.ndarray, heavy: bool) -> Solid:
    """Along the link's axes or the points' own, whichever box is smaller."""
    hull = ConvexHull(points, qhull_options="QJ")
    frames = data.xmat[body].reshape(3, 3), np.linalg.eigh(np.cov(points[hull.vertices].T))[1]
    axes = frames[int(np.ptp(points @ frames[1], axis=0).prod() < 0.9 * np.ptp(points @ frames[0], axis=0).prod())]
    axes = axes[:, np.argsort(np.ptp(points @ axes, axis=0))]
    axes = axes * [np.linalg.det(axes), 1, 1]
    low, high = (points @ axes).min(0), (points @ axes).max(0)
    centre, half = axes @ (low + high) / 2, np.maximum((high - low) / 2, 1e-3)
    if heavy or half[1] > ROUND * half[0]:
        # A box around a rounded part would meet its neighbours with corners that the part has not.
        shrunk = np.clip(np.cbrt(hull.volume / (8 * half.prod())), 0.8, 1)
        return Solid(KINDS.mjGEOM_BOX, centre, axes, half * shrunk)
    radius = min(half[:2].mean(), 1.1 * np.sqrt(hull.volume / (2 * np.pi * half[2])) + 1e-4)
    if half[2] < 1.2 * radius:
        return Solid(KINDS.mjGEOM_SPHERE, centre, axes, np.array([half.mean(), 0, 0]))
    return Solid(KINDS.mjGEOM_CAPSULE, centre, axes, np.array([radius, half[2] - radius, 0]))


def _keep_inertia(body: mujoco.MjsBody, compiled: mujoco.MjsBody) -> None:
    """It may have come from the geoms."""
    if not body.explicitinertial:
        body.explicitinertial, body.mass = True, compiled.mass[0]
        body.ipos, body.iquat, body.inertia = compiled.ipos, compiled.iquat, compiled.inertia
