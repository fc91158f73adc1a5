"""How the values of a dynamics file enter the physics. Training and the fit to logs share this."""

from collections.abc import Mapping

import mujoco
import numpy as np

from rondo_core.robot.differential import DifferentialDrive
from rondo_core.robot.spec import Robot
from rondo_core.tracking import Array

Fields = dict[str, np.ndarray]
"""Some of a model's arrays, each with a leading axis over worlds."""


def set_plant(
    fields: Fields, model: mujoco.MjModel, robot: Robot, actuators: np.ndarray, values: Mapping[str, np.ndarray]
) -> None:
    """Give the robot that owns `actuators` these values, each `[world]`. Delays and the dead band are no fields."""
    if not values:
        return
    worlds, joints = len(next(iter(values.values()))), model.actuator_trnid[actuators, 0]
    column = {name: each[:, None] for name, each in values.items()}

    def field(name: str) -> np.ndarray:
        return fields.setdefault(name, np.repeat(getattr(model, name)[None], worlds, 0))

    if "motor_strength" in values:
        for name in ("actuator_gainprm", "actuator_biasprm", "actuator_forcerange"):
            field(name)[:, actuators] = getattr(model, name)[actuators] * column["motor_strength"][..., None]
    if "motor_gain" in values:
        field("actuator_gainprm")[:, actuators, 0] *= column["motor_gain"]
    if "servo_gain" in values:
        field("actuator_gainprm")[:, actuators, 0] = column["servo_gain"]
        field("actuator_biasprm")[:, actuators, 1] = -column["servo_gain"]
    for key, name in (("servo_damping", "dof_damping"), ("servo_friction", "dof_frictionloss")):
        if key in values:
            field(name)[:, model.jnt_dofadr[joints]] = column[key]

    if not isinstance(drive := robot.drive, DifferentialDrive):
        return
    wheels = model.jnt_bodyid[joints]
    if "wheel_separation" in values:
        field("body_pos")[:, wheels, 1] += (column["wheel_separation"] - drive.wheel_separation) * [0.5, -0.5]
    if "wheel_radius" in values:
        # The axle rises with the tyre, so that the chassis stays level on its caster.
        field("body_pos")[:, wheels, 2] += column["wheel_radius"] - drive.wheel_radius
        geoms, growth = np.isin(model.geom_bodyid, wheels), column["wheel_radius"] / drive.wheel_radius
        field("geom_size")[:, geoms] *= growth[..., None]
        field("geom_rbound")[:, geoms] *= growth


def kept_under_drag(drag: np.ndarray, timestep: float) -> np.ndarray:
    """The share of a drone's level velocity that outlasts a physics step. Not every backend damps a free joint."""
    return np.exp(-drag * timestep)


def past_dead_band(wheel_speeds: Array, band: Array) -> Array:
    """What is left of the speeds that wheels are told. Both are in rad/s."""
    return wheel_speeds - wheel_speeds.clip(-band, band)
