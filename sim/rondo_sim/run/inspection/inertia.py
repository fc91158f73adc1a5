"""Masses and inertias that no real link of that size could have. The usual causes are grams and millimetres."""

from collections.abc import Iterator

import mujoco
import numpy as np

from rondo_sim.robots.files.meshes import UNFELT, UNSEEN, lacking
from rondo_sim.robots.models.shapes import CORNERS
from rondo_sim.run.inspection import Finding

DENSEST = 20_000
"""In kg/m³: tungsten."""
LIGHTEST = 2
"""For the box around a whole robot, in kg/m³."""
MOST_GYRATION, LEAST_GYRATION = 1.5, 0.03
"""A radius of gyration over the link's own reach. A thin ring has 1, and a solid ball 0.63."""


def corners(model: mujoco.MjModel, data: mujoco.MjData) -> np.ndarray:
    """Of the box around each geom, `[geom, 8, 3]`."""
    centre, half = model.geom_aabb[:, None, :3], model.geom_aabb[:, None, 3:]
    return data.geom_xpos[:, None] + (centre + CORNERS * half) @ data.geom_xmat.reshape(-1, 3, 3).mT


def inertia(model: mujoco.MjModel, data: mujoco.MjData) -> Iterator[Finding]:
    if not model.ngeom:
        return
    boxes, mass = corners(model, data), model.body_mass.sum()
    whole = boxes.reshape(-1, 3)
    size = " × ".join(f"{side:.3g}" for side in np.ptp(whole, axis=0))
    if mass < LIGHTEST * np.ptp(whole, axis=0).prod():
        yield Finding(
            "inertia", f"the robot weighs {mass:.3g} kg and measures {size} m; are its meshes in millimetres?"
        )
    partial = lacking(model, UNSEEN, UNFELT)
    for body in np.flatnonzero(model.body_mass > 1e-4 * mass):
        own = boxes[model.geom_bodyid == body].reshape(-1, 3)
        # What is left of a link that has lost a mesh tells little of its shape, unless it is far too small.
        if body in partial and len(own) and model.body_mass[body] < 3 * DENSEST * np.ptp(own, axis=0).prod():
            own = own[:0]
        if fault := _fault(model.body_mass[body], model.body_inertia[body], data.xipos[body], own, whole):
            yield Finding("inertia", f"the link '{model.body(body).name}' {fault}", (model.body(body).name,))


def _fault(mass: float, moments: np.ndarray, centre: np.ndarray, own: np.ndarray, whole: np.ndarray) -> str | None:
    """A link with no shape of its own is only held to fit within the `whole` robot."""
    points, gyration = own if len(own) else whole, np.sqrt(moments.max() / mass)
    reach, sides = np.linalg.norm(points - points.mean(0), axis=1).max(), np.ptp(points, axis=0)
    if mass > DENSEST * sides.prod():
        return f"weighs {mass:.3g} kg, which at its size is denser than tungsten; is that in grams?"
    if (outside := np.maximum(points.min(0) - centre, centre - points.max(0)).max()) > 0.25 * reach:
        return f"has its centre of mass {outside:.3g} m outside itself; check the inertial's origin"
    if gyration > MOST_GYRATION * reach or (len(own) and gyration < LEAST_GYRATION * reach):
        usual = mass * (sides @ sides - sides.min() ** 2) / 12
        return f"has an inertia of {moments.max():.2g} kg m², where a box of its size and mass has {usual:.2g}"
    return None
