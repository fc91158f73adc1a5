"""A robot's model, with whatever it lacks for a scene. A URDF has no free joint, no motors and no tyres."""

import mujoco

from rondo_core.errors import RondoError
from rondo_core.robot.spec import Robot
from rondo_core.settings import suggest
from rondo_sim.robots.contacts import FLOOR_BIT, STANDING_BIT
from rondo_sim.robots.model_file import read_model
from rondo_sim.robots.models.chassis import Chassis
from rondo_sim.robots.models.editing import fuse_fixed_links
from rondo_sim.robots.models.legs import LeggedChassis
from rondo_sim.robots.models.rollers import OmniChassis
from rondo_sim.robots.models.rotors import Airframe
from rondo_sim.robots.models.wheels import WheeledChassis

CHASSIS: dict[str, type[Chassis]] = {
    "wheeled": WheeledChassis,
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
    spec = read_model(robot.model)
    try:
        _complete(spec, robot)
    except (RondoError, ValueError) as error:
        raise RondoError(f"{robot.model}: {' '.join(str(error).split())}") from None
    return spec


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


def _complete(spec: mujoco.MjSpec, robot: Robot) -> None:
    drive, joints = robot.drive, [joint.name for joint in spec.joints if joint.name]
    for name in (name for name in drive.names if name not in joints):
        raise RondoError(f"there is no joint '{name}', which {robot.name} needs; {suggest(name, joints)}")
    _leave_scene(spec)
    chassis_of(robot).hold_joints(spec)
    _set_free(spec, robot)
    for geom in spec.geoms:
        if geom.contype == geom.conaffinity == 1:  # MuJoCo's default, which means that it meets everything.
            geom.contype, geom.conaffinity = FLOOR_BIT | STANDING_BIT, STANDING_BIT
    if not spec.actuators:
        _exclude_nested_links(spec, robot)
    chassis_of(robot).actuate(spec)
    driven, model = {actuator.target for actuator in spec.actuators}, spec.compile()
    for name in (name for name in drive.names if name not in driven):
        raise RondoError(f"there is no actuated joint '{name}', which {robot.name} needs")
    chassis_of(robot).check_actuators(model)


def _leave_scene(spec: mujoco.MjSpec) -> None:
    """Take away a scene file's floor, its poses, and the sizes of its buffers."""
    for part in (*spec.worldbody.geoms, *spec.keys):
        spec.delete(part)
    usual = mujoco.MjSpec()
    for size in ("memory", "njmax", "nconmax", "nstack", "nkey", "nuserdata"):
        setattr(spec, size, getattr(usual, size))


def _set_free(spec: mujoco.MjSpec, robot: Robot) -> None:
    roots, free = spec.worldbody.bodies, [joint for joint in spec.joints if joint.type == mujoco.mjtJoint.mjJNT_FREE]
    if len(roots) != 1 or (free and free != roots[0].joints) or (roots[0].joints and not free):
        raise RondoError("it must hold one robot, whose first body has a free joint or no joint")
    if free:
        return
    roots[0].add_freejoint()
    fuse_fixed_links(spec)  # A URDF's first link often has no mass.
    chassis_of(robot).stand(spec)


def _exclude_nested_links(spec: mujoco.MjSpec, robot: Robot) -> None:
    """A mesh collides as its convex hull, so links that fit into each other would jam, and a URDF cannot say so."""
    model, data = at_rest(spec, robot)
    mujoco.mj_collision(model, data)
    for pair in sorted(
        {tuple(model.body(body).name for body in model.geom_bodyid[each.geom]) for each in data.contact}
    ):
        if all(pair):
            spec.add_exclude(bodyname1=pair[0], bodyname2=pair[1])
