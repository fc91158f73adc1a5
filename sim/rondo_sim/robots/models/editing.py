"""Changes to a model that leave nothing pointing at what is gone."""

from collections.abc import Mapping

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from rondo_core.errors import RondoError
from rondo_core.robot.spec import Base


def posed(spec: mujoco.MjSpec) -> mujoco.MjData:
    """In the model's default pose."""
    data = mujoco.MjData(model := spec.compile())
    mujoco.mj_kinematics(model, data)
    return data


def default_angle(model: mujoco.MjModel, joint: int) -> float:
    """The model's, or the nearest to that within the joint's range."""
    angle = model.qpos0[model.jnt_qposadr[joint]]
    return float(np.clip(angle, *model.jnt_range[joint]) if model.jnt_limited[joint] else angle)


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
    for part in (*actuators, *couplings, *tendons, *angles):
        spec.delete(part)


def set_free(spec: mujoco.MjSpec) -> bool:
    """Give the model a free joint. Returns whether it lacked one."""
    roots, free = spec.worldbody.bodies, [joint for joint in spec.joints if joint.type == mujoco.mjtJoint.mjJNT_FREE]
    if len(roots) != 1 or (free and free != roots[0].joints) or (roots[0].joints and not free):
        raise RondoError("it must hold one robot, whose first body has a free joint or no joint")
    if not free:
        roots[0].add_freejoint()
        fuse_fixed_links(spec)  # A URDF's first link often has no mass.
    return not free


def move_base(spec: mujoco.MjSpec, base: Base) -> None:
    """Give a free model's first link another frame, upright at the origin."""
    root, compiled = spec.worldbody.bodies[0], spec.compile().body(1)
    back, parts = Rotation.from_euler("xyz", base.rpy).inv(), (*root.frames, *root.geoms, *root.sites, *root.cameras)
    frame = root.add_frame(pos=-back.apply(base.position), quat=back.as_quat(scalar_first=True))
    for part in (part for part in (*parts, *root.bodies) if not part.frame):
        part.set_frame(frame)
    root.explicitinertial, root.mass, root.inertia = True, compiled.mass[0], compiled.inertia
    root.ipos, root.fullinertia = back.apply(compiled.ipos - base.position), np.full(6, np.nan)
    root.iquat = (back * Rotation.from_quat(compiled.iquat, scalar_first=True)).as_quat(scalar_first=True)
    root.pos, root.quat = [0, 0, 0], [1, 0, 0, 0]
    root.alt.type = root.ialt.type = mujoco.mjtOrientation.mjORIENTATION_QUAT
    if root.frame:
        root.set_frame(spec.worldbody.add_frame())


def forget_contacts(spec: mujoco.MjSpec) -> None:
    """Its pairs and excludes, which also keep the links that they name from being fused."""
    for part in (*spec.pairs, *spec.excludes):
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
