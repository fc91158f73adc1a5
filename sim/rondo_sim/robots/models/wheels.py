"""Where a model's wheels are, and the tyres and motors of one that has none."""

from dataclasses import dataclass

import mujoco
import numpy as np

from rondo_core.errors import RondoError
from rondo_core.robot.differential import DifferentialDrive
from rondo_core.robot.omni import Omni
from rondo_sim.robots.contacts import FLOOR_BIT, STANDING_BIT
from rondo_sim.robots.model_file import UNDRAWN

RESPONSE = 0.035
"""The time constant of a wheel's speed, in seconds."""
ROTORS = 5.0
"""The geared rotors' inertia, over the robot's own. Both figures are a Burger's."""
UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class Hub:
    """In the frame of a robot that stands upright at the origin."""

    joint: mujoco.MjsJoint
    centre: np.ndarray
    rolls: np.ndarray
    """The way that a positive speed takes it."""
    within: np.ndarray
    """The centre, in the wheel's own frame."""


def hubs(spec: mujoco.MjSpec, names: tuple[str, ...]) -> list[Hub]:
    data, found = posed(spec), []
    for name in names:
        joint, body = spec.joint(name), data.body(data.model.joint(name).bodyid[0])
        anchor, axis = data.joint(name).xanchor, data.joint(name).xaxis
        if joint.type != mujoco.mjtJoint.mjJNT_HINGE or abs(axis[2]) > 0.5:
            raise RondoError(f"the wheel '{name}' should be a hinge, or a continuous joint, with a level axis")
        # A joint may be anywhere along the axle, and a wheel's mass is in its middle.
        centre = anchor + axis * (axis @ (body.xipos - anchor))
        found.append(Hub(joint, centre, np.cross(axis, UP), (centre - body.xpos) @ body.xmat.reshape(3, 3)))
    return found


def posed(spec: mujoco.MjSpec) -> mujoco.MjData:
    data = mujoco.MjData(model := spec.compile())
    mujoco.mj_kinematics(model, data)
    return data


def add_tyres_and_motors(spec: mujoco.MjSpec, drive: DifferentialDrive | Omni, top_speeds: list[float]) -> None:
    """All else slides freely on the floor, as casters do. `top_speeds` are each wheel's, in rad/s."""
    found, data = hubs(spec, drive.names), posed(spec)
    load = data.model.body_mass.sum() * drive.wheel_radius**2 / len(found)
    for geom in spec.geoms:
        geom.condim = 1
    for hub, top in zip(found, top_speeds, strict=True):
        joint, body = hub.joint, hub.joint.parent
        if isinstance(drive, DifferentialDrive) and hub.rolls[0] < 0:
            joint.axis = -joint.axis
        for geom in (geom for geom in body.geoms if geom.contype):
            geom.contype = geom.conaffinity = STANDING_BIT
        add_tyre(body, drive.wheel_radius, hub.within)
        joint.armature = joint.armature or ROTORS * load
        motor = spec.add_actuator(name=joint.name, target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        motor.set_to_velocity(kv=(load + joint.armature) / RESPONSE)
        motor.ctrlrange, motor.forcerange, joint.actfrcrange = [-top, top], joint.actfrcrange, [0, 0]
        joint.actfrclimited = mujoco.mjtLimited.mjLIMITED_FALSE


def add_tyre(body: mujoco.MjsBody, radius: float, place: np.ndarray) -> None:
    """A narrow tyre meets a flat floor at one point, as a sphere does."""
    body.add_geom(size=[radius, 0, 0], pos=place, mass=0, contype=FLOOR_BIT, conaffinity=0, condim=3, group=UNDRAWN)
