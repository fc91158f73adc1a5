"""Changes to a model that leave nothing pointing at what is gone."""

from collections.abc import Mapping

import mujoco
import numpy as np


def posed(spec: mujoco.MjSpec) -> mujoco.MjData:
    """In the model's default pose."""
    data = mujoco.MjData(model := spec.compile())
    mujoco.mj_kinematics(model, data)
    return data


def hold_still(spec: mujoco.MjSpec, angles: Mapping[mujoco.MjsJoint, float]) -> None:
    """Take joints away, and leave each one's link where that angle puts it."""
    if not angles:
        return
    data = posed(spec)
    model = data.model
    for joint, angle in angles.items():
        if joint.type != mujoco.mjtJoint.mjJNT_BALL:
            data.qpos[model.jnt_qposadr[joint.id]] = angle
    mujoco.mj_kinematics(model, data)
    for joint in angles:
        body, inverse = joint.parent, np.empty(4)
        parent = model.body_parentid[body.id]
        mujoco.mju_negQuat(inverse, data.xquat[parent])
        mujoco.mju_mulQuat(body.quat, inverse, data.xquat[body.id])
        body.pos = (data.xpos[body.id] - data.xpos[parent]) @ data.xmat[parent].reshape(3, 3)
        body.alt.type = mujoco.mjtOrientation.mjORIENTATION_QUAT
        if body.frame:  # Its pose is now in its parent's frame.
            body.set_frame(body.parent.add_frame())
    gone = {joint.name for joint in angles if joint.name}
    tendons = [tendon for tendon in spec.tendons if gone & _joints_of(model, tendon.id)]
    gone_tendons = {tendon.name for tendon in tendons}
    on_tendons = mujoco.mjtTrn.mjTRN_TENDON
    actuators = [
        each for each in spec.actuators if each.target in (gone_tendons if each.trntype == on_tendons else gone)
    ]
    couplings = [each for each in spec.equalities if {each.name1, each.name2} & (gone | gone_tendons)]
    for part in (*spec.sensors, *actuators, *couplings, *tendons, *angles):
        spec.delete(part)


def fuse_fixed_links(spec: mujoco.MjSpec) -> None:
    """They only cost time. MuJoCo keeps any that something else names."""
    spec.compiler.fusestatic = True
    spec.compile()
    spec.compiler.fusestatic = False


def _joints_of(model: mujoco.MjModel, tendon: int) -> set[str]:
    wraps = range(model.tendon_adr[tendon], model.tendon_adr[tendon] + model.tendon_num[tendon])
    return {
        model.joint(model.wrap_objid[at]).name for at in wraps if model.wrap_type[at] == mujoco.mjtWrap.mjWRAP_JOINT
    }
