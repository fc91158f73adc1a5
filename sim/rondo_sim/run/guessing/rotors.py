"""The spec of a quadrotor."""

import re

import mujoco
import numpy as np

from rondo_core.errors import RondoError
from rondo_sim.robots.models.editing import default_angle, posed
from rondo_sim.robots.models.rotors import rotor_fault
from rondo_sim.run.guessing.draft import GRAVITY, Draft, Values, figure, hinges, reach, rounded

ROTOR_WORDS = re.compile(r"prop|rotor|blade", re.IGNORECASE)
THRUST_TO_WEIGHT = 2.25
DRAG = 0.1
"""A rotor's torque for each newton of thrust, as a share of its arm."""


def rotor_places(draft: Draft, data: mujoco.MjData) -> np.ndarray:
    """`[rotor, 3]`: of motors that push upwards, or of links that are named as rotors."""
    model = data.model
    pushing = (model.actuator_trntype == mujoco.mjtTrn.mjTRN_SITE) & model.actuator_gear[:, :3].any(1)
    if pushing.any():
        return data.site_xpos[model.actuator_trnid[pushing, 0]]
    whole = posed(draft.file.spec)  # With its fixed links.
    named = [body for body in range(2, whole.model.nbody) if ROTOR_WORDS.search(whole.model.body(body).name)]
    named = [body for body in named if whole.model.body_parentid[body] not in named]
    places = whole.xipos[named]
    return draft.turn.inv().apply((places - whole.xpos[1]) @ whole.xmat[1].reshape(3, 3)) if named else np.zeros((0, 3))


def guess_flying(draft: Draft, data: mujoco.MjData) -> Values:
    model, places = data.model, rotor_places(draft, data)
    if len(places) not in (1, 4):
        raise RondoError(f"it has {len(places)} rotors, and Rondo flies four; each needs a motor on a site, or a link")
    draft.require_solids()
    draft.held |= {model.joint(joint).name: default_angle(model, joint) for joint in hinges(model)}
    radius, weight = reach(data), GRAVITY * model.body_mass.sum()
    height = figure(max(0.6, 3 * radius))
    drive: Values = {"kind": "holonomic", "max_speed": figure(np.clip(7 * radius, 0.5, 2))}
    drive["flight"] = {"height": height, "climb_speed": 0.5}
    draft.guesses.append(f"max_speed, {drive['max_speed']:g} m/s, and the height, {height:g} m, suit its size")
    if rotor_fault(model) or (model.actuator_gear[:, 2] != 1).any() or not model.actuator_ctrllimited.all():
        drive["rotors"] = _rotors(draft, data, places, radius, weight)
    values = draft.values(drive, radius=radius, substeps=10)
    return values | {
        "defaults": {"randomisation": {"mass": [0.9, 1.1], "motor_strength": [0.9, 1.1], "push_speed": 0.1}}
    }


def _rotors(draft: Draft, data: mujoco.MjData, places: np.ndarray, radius: float, weight: float) -> list[Values]:
    model, centre = data.model, data.xipos[1]
    if len(places) == 1:
        places = centre + 0.46 * radius * np.array([[1, 1, 0], [-1, 1, 0], [-1, -1, 0], [1, -1, 0]])
        draft.guesses.append("its model has one thrust and no rotors, so four are placed in an X that suits its size")
    thrust = model.actuator_ctrlrange[:, 1] @ np.linalg.norm(model.actuator_gear[:, :3], axis=1)
    if thrust < 1.5 * weight:
        thrust = THRUST_TO_WEIGHT * weight
        draft.guesses.append(f"its rotors are given {THRUST_TO_WEIGHT:g} times its weight; set their real `thrust`")
    x, y, _ = (places - places.mean(0)).T
    torque = DRAG * np.hypot(x, y).mean()
    if model.nu == 4 and abs(model.actuator_gear[:, 5]).min():
        torque = abs(model.actuator_gear[:, 5]).mean()
    draft.guesses.append("its rotors are made to spin each the other way from its neighbours")
    return [
        {"position": rounded(places[at], 4), "thrust": figure(thrust / 4), "torque": figure(torque * (-1) ** turn)}
        for turn, at in enumerate(np.argsort(np.arctan2(y, x)))
    ]
