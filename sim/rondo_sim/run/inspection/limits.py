"""Limits that are missing, or that the spec contradicts. A policy would learn what the real motors cannot do."""

from collections.abc import Iterator

import mujoco
import numpy as np

from rondo_core.robot.differential import DifferentialDrive
from rondo_core.robot.legs import Legs
from rondo_core.robot.omni import Omni
from rondo_core.robot.spec import Robot
from rondo_sim.run.inspection import Finding
from rondo_sim.world.scene import actuators_of


def limits(robot: Robot, model: mujoco.MjModel) -> Iterator[Finding]:
    drive = robot.drive
    for index in np.flatnonzero(~model.actuator_ctrllimited.astype(bool)) if robot.flight else ():
        yield Finding("limits", f"the motor '{model.actuator(index).name}' has unlimited thrust; give it a ctrlrange")
    for place, index in enumerate(actuators_of(model, drive.names)):
        joint, actuator = model.joint(drive.names[place]), model.actuator(index)
        faults = list(_of_a_servo(drive, place, joint, actuator) if isinstance(drive, Legs) else ())
        faults += _of_a_wheel(drive, joint, actuator) if isinstance(drive, DifferentialDrive | Omni) else ()
        if not (actuator.forcelimited or model.jnt_actfrclimited[joint.id]):
            faults.append("has no limit on its torque; give its actuator a forcerange, or in a URDF a <limit effort>")
        for fault in faults:
            yield Finding("limits", f"the joint '{joint.name}' {fault}", (model.body(joint.bodyid[0]).name,))


def _of_a_servo(legs: Legs, place: int, joint: mujoco.MjsJoint, actuator: mujoco.MjsActuator) -> Iterator[str]:
    if actuator.biasprm[1] >= 0:
        yield "needs a position actuator"
    if not joint.limited:
        yield "has no limits on its angle; give it a range, or in a URDF make it revolute"
        return
    low, high = legs.ranges[place]
    for pose in ("stance", "crouch"):
        if not low <= (angle := legs.pose(pose)[place]) <= high:
            yield f"is at {angle:g} in the spec's {pose}, outside its range of {low:g} to {high:g}"


def _of_a_wheel(drive: DifferentialDrive | Omni, joint: mujoco.MjsJoint, actuator: mujoco.MjsActuator) -> Iterator[str]:
    if actuator.biasprm[1] or actuator.biasprm[2] >= 0:
        yield "needs a velocity actuator"
    if joint.limited:
        yield "is a wheel, and has a range; take that away, or in a URDF make it continuous"
    if not actuator.ctrllimited:
        yield "has no limit on its speed; give its actuator a ctrlrange"
    elif (top := abs(actuator.ctrlrange).min() * drive.wheel_radius) < 0.98 * drive.max_speed:
        yield f"reaches {top:.2f} m/s within its ctrlrange, and the spec's max_speed is {drive.max_speed:g}"
