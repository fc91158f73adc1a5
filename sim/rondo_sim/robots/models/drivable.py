"""A robot's model, with whatever it lacks for a scene. A URDF has no free joint, no motors and no tyres."""

import mujoco

from rondo_core.errors import RondoError
from rondo_core.robot.spec import Robot
from rondo_core.settings import suggest
from rondo_sim.robots.contacts import FLOOR_BIT, STANDING_BIT
from rondo_sim.robots.model_file import read_model
from rondo_sim.robots.models.chassis import Chassis
from rondo_sim.robots.models.editing import forget_contacts, fuse_fixed_links, hold_still, move_base, set_free
from rondo_sim.robots.models.legs import LeggedChassis
from rondo_sim.robots.models.rollers import OmniChassis
from rondo_sim.robots.models.rotors import Airframe
from rondo_sim.robots.models.skid_steer import DifferentialChassis

CHASSIS: dict[str, type[Chassis]] = {
    "wheeled": DifferentialChassis,
    "omni": OmniChassis,
    "legged": LeggedChassis,
    "flying": Airframe,
    "vehicle": Chassis,
}
"""By `Drive.embodiment`."""


def chassis_of(robot: Robot) -> Chassis:
    return CHASSIS[robot.drive.embodiment](robot)


def drivable(robot: Robot) -> mujoco.MjSpec:
    """As the lab would know it. `simulated` is what a scene gets."""
    if robot.model is None:
        raise RondoError(f"{robot.name} is a planar body, with no model")
    file = read_model(robot.model)
    if file.lost_solids and not chassis_of(robot).fits_solids:
        raise RondoError(f"{robot.model} needs the mesh {file.lost_solids[0]}, since a link collides as it")
    try:
        return _completed(file.spec, robot)
    except (RondoError, ValueError) as error:
        raise RondoError(f"{robot.model}: {' '.join(str(error).split())}") from None


def simulated(robot: Robot) -> mujoco.MjSpec:
    spec = drivable(robot)
    try:
        chassis_of(robot).simplify(spec)
    except (RondoError, ValueError) as error:
        raise RondoError(f"{robot.spec}: {' '.join(str(error).split())}") from None
    return spec


def at_rest(spec: mujoco.MjSpec, robot: Robot) -> tuple[mujoco.MjModel, mujoco.MjData]:
    data = mujoco.MjData(model := spec.compile())
    chassis_of(robot).pose(model, data.qpos)
    mujoco.mj_kinematics(model, data)
    return model, data


def _completed(spec: mujoco.MjSpec, robot: Robot) -> mujoco.MjSpec:
    drive, chassis, joints = robot.drive, chassis_of(robot), [joint.name for joint in spec.joints if joint.name]
    for name in (name for name in (*chassis.joints, *(each.name for each in drive.held)) if name not in joints):
        raise RondoError(f"there is no joint '{name}', which {robot.name} needs; {suggest(name, joints)}")
    for key in spec.keys:  # Poses of this robot alone.
        spec.delete(key)
    if remade := chassis.needs_motors(spec):
        chassis.remove_motors(spec)
    hold_still(spec, held := chassis.held_joints(spec))
    if chassis.fits_solids:
        forget_contacts(spec)
    afloat = set_free(spec)
    if held or chassis.fits_solids:
        fuse_fixed_links(spec)
    if robot.base:
        move_base(spec, robot.base)
    if afloat or robot.base:
        chassis.stand(spec)
    for geom in spec.geoms:
        if geom.contype == geom.conaffinity == 1:  # MuJoCo's default, which means that it meets everything.
            geom.contype, geom.conaffinity = FLOOR_BIT | STANDING_BIT, STANDING_BIT
    if chassis.fits_solids:
        chassis.fit_solids(spec)
    elif remade:
        _exclude_nested_links(spec, robot)
    if remade:
        chassis.add_actuators(spec)
    chassis.tune_actuators(spec)
    driven, model = {actuator.target for actuator in spec.actuators}, spec.compile()
    for name in (name for name in drive.names if name not in driven):
        raise RondoError(f"there is no actuated joint '{name}', which {robot.name} needs")
    chassis.check_actuators(model)
    return spec


def _exclude_nested_links(spec: mujoco.MjSpec, robot: Robot) -> None:
    """A mesh collides as its convex hull, so links that fit into each other would jam, and a URDF cannot say so."""
    model, data = at_rest(spec, robot)
    mujoco.mj_collision(model, data)
    for pair in sorted(
        {tuple(model.body(body).name for body in model.geom_bodyid[each.geom]) for each in data.contact}
    ):
        if all(pair):
            spec.add_exclude(bodyname1=pair[0], bodyname2=pair[1])
