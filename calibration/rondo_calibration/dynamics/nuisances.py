"""What differs from robot to robot, and is not fitted. Its ranges are those that training draws from by default."""

import mujoco
import numpy as np

from rondo_calibration.dynamics.experiment import Values
from rondo_calibration.dynamics.parameters import uncalibrated
from rondo_core.robot.spec import Robot
from rondo_sim.robots.plant import Fields

TRUNK = 1
"""The first body after the world."""


def nuisances_of(robot: Robot) -> dict[str, tuple[float, float]]:
    usual = uncalibrated(robot).randomisation
    if robot.flight:
        return {"mass": usual.mass, "motor_strength": usual.motor_strength}
    return {"mass": usual.mass, "friction": usual.friction} | ({"payload": (0, usual.payload)} if robot.legs else {})


def nuisance_fields(model: mujoco.MjModel, values: Values) -> Fields:
    """For those that are among `values`."""
    fields: Fields = {}
    if "friction" in values:
        fields["geom_friction"] = np.repeat(model.geom_friction[None], len(values["friction"]), 0)
        fields["geom_friction"][:, model.geom_bodyid >= TRUNK] *= values["friction"][:, None, None]
    if "mass" in values:
        growth = values["mass"][:, None] * np.ones(model.nbody)
    elif "payload" in values:
        growth = 1 + np.outer(values["payload"] / model.body_mass[TRUNK], np.arange(model.nbody) == TRUNK)
    else:
        return fields
    return fields | {"body_mass": model.body_mass * growth, "body_inertia": model.body_inertia * growth[..., None]}
