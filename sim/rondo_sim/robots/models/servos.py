"""A position servo for each joint of legs, whatever the vendor's model has there."""

import mujoco
import numpy as np

from rondo_core.errors import RondoError
from rondo_core.robot.legs import Joint

FULL_TORQUE_AT = 0.2
"""In a model without actuators, a servo with no gain in the spec gives all its torque this far from its target."""
DAMPING, ARMATURE = 0.05, 0.002
"""And it has these for each Nm/rad of its gain. All three are an OP3's."""
PD_FULL_TORQUE_AT, PD_STIFFEST, PD_DAMPING = 0.3, 0.8, 1 / 35
"""For a torque motor: the same angle, the most gain over weight times hip height, and the damping for each Nm/rad."""
ROTOR = 0.005
"""The armature of a motor whose model gives none, in kg m², over the square root of its limit in Nm."""


def motor_of(model: mujoco.MjModel, joint: str) -> int | None:
    """The first actuator on a joint."""
    on_joints = model.actuator_trntype == mujoco.mjtTrn.mjTRN_JOINT
    motors = np.flatnonzero(on_joints & (model.actuator_trnid[:, 0] == model.joint(joint).id))
    return int(motors[0]) if len(motors) else None


def stiffness(model: mujoco.MjModel, joint: str) -> float:
    """Of its servo, in Nm/rad, or 0 if its control is not an angle."""
    if (motor := motor_of(model, joint)) is None or not model.actuator_biastype[motor]:
        return 0.0
    return max(0.0, float(-model.actuator_biasprm[motor, 1] * model.actuator_gear[motor, 0] ** 2))


def effort(model: mujoco.MjModel, joint: str) -> float:
    """The tightest of the limits on a joint's torque, or infinity."""
    index, limits = model.joint(joint).id, [np.inf]
    if model.jnt_actfrclimited[index]:
        limits.append(abs(model.jnt_actfrcrange[index]).min())
    if (motor := motor_of(model, joint)) is not None:
        gear = abs(model.actuator_gear[motor, 0])
        if model.actuator_forcelimited[motor]:
            limits.append(gear * abs(model.actuator_forcerange[motor]).min())
        if model.actuator_ctrllimited[motor] and not (model.actuator_biastype[motor] or model.actuator_dyntype[motor]):
            limits.append(gear * abs(model.actuator_gainprm[motor, 0] * model.actuator_ctrlrange[motor]).min())
    return float(min(limits))


def pd_gains(torque: float, weight: float, hip_height: float) -> tuple[float, float]:
    """A stiffness and a damping that suit a motor with this limit, in a robot of this size."""
    gain = min(torque / PD_FULL_TORQUE_AT, PD_STIFFEST * weight * hip_height)
    return gain, PD_DAMPING * gain


def fit_servos(spec: mujoco.MjSpec, joints: dict[str, Joint], height: float) -> None:
    """By the name of each driven joint. One with no `gain` keeps the model's servo, or else gets a guess."""
    model, actuators, kept = spec.compile(), spec.actuators, []
    weight = -model.opt.gravity[2] * model.body_mass.sum()
    for name, given in joints.items():
        joint, motor, torque = spec.joint(name), motor_of(model, name), given.effort or effort(model, name)
        pair = (given.gain, given.damping or 0.0) if given.gain else None
        if pair is None and motor is not None and stiffness(model, name):
            kept.append(motor)
            continue
        if pair is None and motor is None:
            if np.isinf(torque):
                raise RondoError(f"the joint '{name}' has no actuator, and no limit of effort from which to make one")
            pair = torque / FULL_TORQUE_AT, 0.0
            joint.damping[0] = max(joint.damping[0], DAMPING * pair[0])
            joint.armature = joint.armature or ARMATURE * pair[0]
        gain, damping = pair or pd_gains(torque, weight, height)
        joint.armature = joint.armature or ROTOR * np.sqrt(min(torque, gain))
        _add_servo(spec, joint, gain, damping, torque)
    for actuator in (each for index, each in enumerate(actuators) if index not in kept):
        spec.delete(actuator)
    for name in joints:
        if not (servo := next(each for each in spec.actuators if each.target == name)).name:
            servo.name = "" if spec.actuator(name) else name


def _add_servo(spec: mujoco.MjSpec, joint: mujoco.MjsJoint, gain: float, damping: float, torque: float) -> None:
    """Every field is set, since the model's defaults are those of its own motors."""
    servo, limited = spec.add_actuator(target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT), mujoco.mjtLimited
    servo.set_to_position(kp=gain, kv=damping)
    servo.gear, servo.dyntype, servo.inheritrange = [1, 0, 0, 0, 0, 0], mujoco.mjtDyn.mjDYN_NONE, 0
    servo.ctrlrange, servo.ctrllimited = [0, 0], limited.mjLIMITED_FALSE
    servo.forcerange = [-torque, torque] if np.isfinite(torque) else [0, 0]
    servo.forcelimited = limited.mjLIMITED_AUTO
    joint.actfrcrange, joint.actfrclimited = [0, 0], limited.mjLIMITED_FALSE
