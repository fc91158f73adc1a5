"""A robot's model, with whatever it lacks for a scene. A URDF has no free joint, no motors and no tyres."""

import mujoco
import numpy as np

from rondo_core.errors import RondoError
from rondo_core.robot.differential import DifferentialDrive
from rondo_core.robot.legs import Legs
from rondo_core.robot.omni import Omni
from rondo_core.robot.spec import Robot
from rondo_core.settings import suggest
from rondo_sim.robots.contacts import FLOOR_BIT, STANDING_BIT
from rondo_sim.robots.model_file import read_model
from rondo_sim.robots.models.wheels import add_tyres_and_motors, hubs

FULL_TORQUE_AT = 0.2
"""A servo that Rondo adds gives all its torque this far from its target, in radians."""
DAMPING, ARMATURE = 0.05, 0.002
"""And it has these for each Nm/rad of its gain. All three are an OP3's."""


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
    if isinstance(robot.drive, Omni):
        from rondo_sim.robots.models.rollers import swap_wheels_for_balls  # It loads SciPy.

        try:
            swap_wheels_for_balls(spec, robot.drive)
            spec.compile()
        except (RondoError, ValueError) as error:
            raise RondoError(f"{robot.spec}: {' '.join(str(error).split())}") from None
    return spec


def at_rest(spec: mujoco.MjSpec, robot: Robot) -> tuple[mujoco.MjModel, mujoco.MjData]:
    data = mujoco.MjData(model := spec.compile())
    if legs := robot.legs:
        data.qpos[2] = legs.height
        data.qpos[[model.joint(name).qposadr[0] for name in legs.names]] = legs.pose("stance")
    mujoco.mj_kinematics(model, data)
    return model, data


def _complete(spec: mujoco.MjSpec, robot: Robot) -> None:
    drive, joints = robot.drive, [joint.name for joint in spec.joints if joint.name]
    for name in (name for name in drive.names if name not in joints):
        raise RondoError(f"there is no joint '{name}', which {robot.name} needs; {suggest(name, joints)}")
    for part in (*spec.worldbody.geoms, *spec.keys):  # The floor of a scene file, and poses of this robot alone.
        spec.delete(part)
    _set_free(spec, robot)
    for geom in spec.geoms:
        if geom.contype == geom.conaffinity == 1:  # MuJoCo's default, which means that it meets everything.
            geom.contype, geom.conaffinity = FLOOR_BIT | STANDING_BIT, STANDING_BIT
    if not spec.actuators:
        _exclude_nested_links(spec, robot)
    if not spec.actuators and isinstance(drive, Legs):
        _add_servos(spec, drive)
    elif not spec.actuators and isinstance(drive, DifferentialDrive | Omni):
        leans = [np.cos(wheel.rollers) for wheel in drive.wheels] if isinstance(drive, Omni) else [1, 1]
        add_tyres_and_motors(spec, drive, [drive.max_speed / drive.wheel_radius / lean for lean in leans])
    driven, model = {actuator.target for actuator in spec.actuators}, spec.compile()
    for name in (name for name in drive.names if name not in driven):
        raise RondoError(f"there is no actuated joint '{name}', which {robot.name} needs")
    if robot.flight and model.actuator_trntype.tolist() != 4 * [mujoco.mjtTrn.mjTRN_SITE]:
        raise RondoError("a drone must have four motors, each on a site, and no other actuators")
    if not robot.flight and (model.actuator_trntype != mujoco.mjtTrn.mjTRN_JOINT).any():
        raise RondoError("every actuator must be on a joint")


def _set_free(spec: mujoco.MjSpec, robot: Robot) -> None:
    """A robot on wheels that gets its free joint here is also stood on the floor."""
    roots, free = spec.worldbody.bodies, [joint for joint in spec.joints if joint.type == mujoco.mjtJoint.mjJNT_FREE]
    if len(roots) != 1 or (free and free != roots[0].joints) or (roots[0].joints and not free):
        raise RondoError("it must hold one robot, whose first body has a free joint or no joint")
    if free:
        return
    roots[0].add_freejoint()
    spec.compiler.fusestatic = True  # A URDF's first link often has no mass, and its fixed links only cost time.
    spec.compile()
    spec.compiler.fusestatic = False
    if isinstance(drive := robot.drive, DifferentialDrive | Omni):
        lowest = min(hub.centre[2] for hub in hubs(spec, drive.names))
        spec.worldbody.bodies[0].pos[2] += drive.wheel_radius - lowest


def _exclude_nested_links(spec: mujoco.MjSpec, robot: Robot) -> None:
    """A mesh collides as its convex hull, so links that fit into each other would jam, and a URDF cannot say so."""
    model, data = at_rest(spec, robot)
    mujoco.mj_collision(model, data)
    for pair in sorted(
        {tuple(model.body(body).name for body in model.geom_bodyid[each.geom]) for each in data.contact}
    ):
        if all(pair):
            spec.add_exclude(bodyname1=pair[0], bodyname2=pair[1])


def _add_servos(spec: mujoco.MjSpec, legs: Legs) -> None:
    for joint in map(spec.joint, legs.names):
        if not (torque := joint.actfrcrange[1]):
            raise RondoError(f"the joint '{joint.name}' has no actuator, and no limit of effort from which to make one")
        gain = torque / FULL_TORQUE_AT
        joint.damping[0], joint.armature = max(joint.damping[0], DAMPING * gain), joint.armature or ARMATURE * gain
        servo = spec.add_actuator(name=joint.name, target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=gain)
        servo.forcerange, joint.actfrcrange = [-torque, torque], [0, 0]
        joint.actfrclimited = mujoco.mjtLimited.mjLIMITED_FALSE
