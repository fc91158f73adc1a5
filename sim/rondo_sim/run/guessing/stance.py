"""Poses of a legged model, by inverse kinematics: bent knees over flat feet, and arms that hang."""

from collections.abc import Callable, Mapping
from functools import partial

import mujoco
import numpy as np
from scipy.optimize import least_squares
from scipy.spatial import ConvexHull

from rondo_sim.robots.models.shapes import inertia_box, surface
from rondo_sim.robots.models.solids import shape_of
from rondo_sim.run.guessing.draft import chain
from rondo_sim.run.guessing.skeleton import Skeleton

MARGIN = 0.05
"""A pose keeps this far from the ends of a range, in radians."""
SPREADS = (0.12, 0.2, 0.3, 0.45, 0.6, 0.9)
"""Angles of the arms from the vertical, of which the first that is clear of the body is taken."""
STOOP, UPRIGHT = 0.2, 100.0
"""The trunk's lean in a crouch, in radians, and the weight that keeps it from any in other poses."""
Angles = dict[int, float]


class Leg:
    """A left one, measured with `data` at the model's defaults."""

    def __init__(self, data: mujoco.MjData, skeleton: Skeleton, joints: list[int]) -> None:
        model = data.model
        self.data, self.joints, self.foot = data, joints, model.jnt_bodyid[joints[-1]]
        self.pitches = [joint for joint in joints if abs(data.xaxis[joint, 1]) > 0.8]
        self.hip = (self.pitches or joints)[0]
        points, frame, origin = outline(data, self.foot), data.xmat[self.foot].reshape(3, 3), data.xpos[self.foot]
        spans = np.linalg.norm(points - data.xanchor[joints[-1]], axis=1)
        self.length = float(np.linalg.norm(points - data.xanchor[self.hip], axis=1).max())
        self.flat = len(skeleton.feet) == 2 and len(self.pitches) > 1 and spans.max() < 0.45 * self.length
        centre, down = _sole(points) if self.flat else (points[spans > 0.92 * spans.max()].mean(0), -np.eye(3)[2])
        self._points, self._centre = (points - origin) @ frame, (centre - origin) @ frame
        self._down, self._left, self._side = down @ frame, frame[1].copy(), centre[1]
        knees = self.pitches[1 : len(self.pitches) - self.flat]
        self.knee = max(knees, key=lambda joint: min(map(np.linalg.norm, self._bones(joint))), default=None)

    @property
    def centre(self) -> np.ndarray:
        """Of its sole."""
        return self.data.xpos[self.foot] + self._frame @ self._centre

    @property
    def floor(self) -> float:
        return float(self.data.xpos[self.foot, 2] + (self._points @ self._frame[2]).min())

    def bend(self) -> float:
        """Of its knee: positive where that points forwards."""
        assert self.knee is not None
        (thigh_x, thigh_z), (shin_x, shin_z) = self._bones(self.knee)
        return float(np.arctan2(thigh_z * shin_x - thigh_x * shin_z, thigh_x * shin_x + thigh_z * shin_z))

    def errors(self) -> list[float]:
        """From a sole that is level, points forwards, and is as far to the side as it was."""
        aside = [3 * (self.centre[1] - self._side) / self.length]
        return [*aside, *20 * (self._frame @ self._down)[:2], 3 * (self._frame @ self._left)[0]] if self.flat else aside

    @property
    def _frame(self) -> np.ndarray:
        return self.data.xmat[self.foot].reshape(3, 3)

    def _bones(self, knee: int) -> np.ndarray:
        """From the hip to the knee and on to the ankle, as seen from the side."""
        anchors = self.data.xanchor
        ankle = anchors[self.pitches[-1]] if self.flat else self.centre
        return np.diff([anchors[self.hip], anchors[knee], ankle], axis=0)[:, ::2]


def outline(data: mujoco.MjData, body: int) -> np.ndarray:
    clouds = [surface(data.model, data, geom) for geom in shape_of(data.model, body, True)]
    return np.vstack(clouds or [inertia_box(data.model, data, body)])


def knee_directions(data: mujoco.MjData, skeleton: Skeleton, legs: list[Leg], keyed: Mapping[str, float]) -> Angles:
    """1 for a knee that bends forwards, or -1: as in the model's own pose, or else as its range or its shape has it."""
    model, directions = data.model, {}
    for leg, knee in ((leg, leg.knee) for leg in legs if leg.knee is not None):
        now, sign = data.qpos[model.jnt_qposadr[knee]], np.sign(data.xaxis[knee, 1])
        backwards, forwards = np.sort(leg.bend() + sign * (skeleton.ends(model, knee) - now)).clip(-2.5, 2.5)
        own = leg.bend() + sign * (keyed.get(model.joint(knee).name, np.nan) - now)
        hints = [own, (forwards + backwards) / 2, leg.bend() * (len(legs) > 1), 1 if len(legs) == 1 else -1]
        directions[knee] = float(np.sign(next(hint for hint in hints if abs(hint) > 0.15)))
    return directions


def bend_legs(
    data: mujoco.MjData, skeleton: Skeleton, legs: list[Leg], bends: Angles, ahead: float = 0.0, may_lean: bool = False
) -> Angles:
    """With the knees' `bends`, and the centre of mass `ahead` of the middle of the feet. It leaves `data` so."""
    joints = [joint for leg in legs for joint in leg.joints]
    start = _angles(data, joints)
    for leg, knee in ((leg, leg.knee) for leg in legs if leg.knee is not None):
        change = bends[knee] - leg.bend()
        start[knee] += change * np.sign(data.xaxis[knee, 1])
        start[leg.hip] -= change / 2 * np.sign(data.xaxis[leg.hip, 1])

    def errors(lean: float) -> list[float]:
        hips = np.array([data.xanchor[leg.hip, 0] for leg in legs])
        found = [0.5 * (lean - STOOP) if may_lean else UPRIGHT * lean]
        for leg, wanted in zip(legs, hips - hips.mean() + data.subtree_com[1, 0] - ahead, strict=True):
            found += [*leg.errors(), *20 * np.array([leg.centre[0] - wanted, leg.floor - legs[0].floor]) / leg.length]
            found += [] if leg.knee is None else [leg.bend() - bends[leg.knee]]
        return found

    return _solve(data, skeleton, start, errors, stay=0.03)


def hang_arms(data: mujoco.MjData, skeleton: Skeleton, length: float) -> Angles:
    """Clear of the solids of the rest. `length` is a leg's. It leaves `data` in that pose."""
    model, angles = data.model, Angles()
    for arm in skeleton.arms:
        links, shoulder = model.jnt_bodyid[arm], arm[min(1, len(arm) - 1)]
        spans = np.linalg.norm(data.xipos[links] - data.xanchor[shoulder], axis=1)
        if spans.max() < 0.2 * length:  # An ear or an eye.
            continue
        far, start = links[spans > 0.2 * spans.max()], _angles(data, arm)
        geoms = np.flatnonzero(model.geom_contype)
        outer = geoms[np.isin(model.geom_bodyid[geoms], links[spans > 0.5 * spans.max()])]
        others = [geom for geom in geoms if arm[0] not in chain(model, model.geom_bodyid[geom])]
        for spread in SPREADS:
            angles |= _solve(data, skeleton, start, partial(_off_line, data, far, shoulder, spread), stay=0.1)
            gaps = [mujoco.mj_geomDistance(model, data, one, other, length, None) for one in outer for other in others]
            if min(gaps, default=length) > 0.05 * length:
                break
    return angles


def _off_line(data: mujoco.MjData, links: np.ndarray, shoulder: int, spread: float, lean: float) -> list[float]:
    """How far an arm's links are from the line that runs down from its shoulder, outwards and a little forwards."""
    ways = data.xipos[links] - data.xanchor[shoulder]
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    return [UPRIGHT * lean, *(ways - [0.08, np.sin(spread), -np.cos(spread)]).flat]


def _solve(
    data: mujoco.MjData, skeleton: Skeleton, start: Angles, errors: Callable[[float], list[float]], stay: float
) -> Angles:
    """The trunk's lean is a further unknown. `stay` weighs the distance from `start`."""
    low, high = np.transpose([*(skeleton.ends(data.model, joint) for joint in start), [-0.6, 0.6]])
    margin = np.minimum(MARGIN, (high - low) / 4)
    first = np.clip([*start.values(), 0.0], low + margin, high - margin)

    def residuals(unknowns: np.ndarray) -> np.ndarray:
        data.qpos[3:7] = np.cos(unknowns[-1] / 2), 0, np.sin(unknowns[-1] / 2), 0
        skeleton.write(data, dict(zip(start, unknowns, strict=False)))
        return np.concatenate([errors(unknowns[-1]), stay * (unknowns - first)])

    best = least_squares(residuals, first, bounds=(low + margin, high - margin), method="dogbox", max_nfev=200).x
    residuals(best)
    return dict(zip(start, best.tolist(), strict=False))


def _angles(data: mujoco.MjData, joints: list[int]) -> Angles:
    return {joint: float(data.qpos[data.model.jnt_qposadr[joint]]) for joint in joints}


def _sole(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The middle and the outward normal of a foot's longest side that faces down, as seen from the side."""
    hull = ConvexHull(points[:, ::2], qhull_options="QJ")
    normals, offsets = hull.equations[:, :2], hull.equations[:, 2]
    on_each = abs(points[:, ::2] @ normals.T + offsets) < 0.002 * np.ptp(points, axis=0).max()
    lengths = np.array([np.linalg.norm(np.ptp(points[on][:, ::2], axis=0)) for on in on_each.T])
    best = np.argmax(lengths * (1 - normals[:, 1]))
    near = points[abs(points[:, ::2] @ normals[best] + offsets[best]) < 0.02 * lengths[best]]
    return (near.min(0) + near.max(0)) / 2, np.insert(normals[best], 1, 0)
