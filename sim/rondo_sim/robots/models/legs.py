"""The model of a robot on legs."""

from collections.abc import Iterator
from pathlib import Path

import mujoco
import numpy as np

from rondo_core.errors import RondoError
from rondo_core.robot.spec import Robot
from rondo_core.settings import suggest
from rondo_core.standing import standing
from rondo_core.yaml_file import YamlFile
from rondo_sim.robots.model_file import read_model
from rondo_sim.robots.models.chassis import Chassis

FULL_TORQUE_AT = 0.2
"""A servo that Rondo adds gives all its torque this far from its target, in radians."""
DAMPING, ARMATURE = 0.05, 0.002
"""And it has these for each Nm/rad of its gain. All three are an OP3's."""


class LeggedChassis(Chassis):
    fitted = "servo_gain", "servo_damping", "servo_friction"
    keeps_within_radius = False  # Its arms may reach beyond.

    def __init__(self, robot: Robot) -> None:
        super().__init__(robot)
        assert robot.legs
        self._legs = robot.legs

    def loaded(self, file: YamlFile) -> Robot:
        legs, path, ranges = self._legs, self.robot.model, []
        assert path
        model = read_model(path).compile()
        joints = [model.joint(index).name for index in range(model.njnt)]
        for name in (name for name in legs.names if name not in joints):
            raise file.error(("drive", "joints"), f"{path.name} has no joint '{name}'; {suggest(name, joints)}")
        for joint in legs.joints:
            own = model.joint(joint.name)
            ranges += [low_high := tuple(own.range.clip(*joint.within).tolist()) if own.limited else joint.within]
            ranges += [tuple(sorted(joint.sign * end for end in low_high))] if joint.twin else []
        skills = {"walker": legs.walker, "riser": legs.riser}
        files = {key: str(Path(file.path).parent / name) for key, name in skills.items() if name.endswith(".onnx")}
        return self.robot.model_copy(update={"drive": legs.model_copy(update=files | {"ranges": tuple(ranges)})})

    def add_actuators(self, spec: mujoco.MjSpec) -> None:
        for joint in map(spec.joint, self._legs.names):
            if not (torque := joint.actfrcrange[1]):
                raise RondoError(
                    f"the joint '{joint.name}' has no actuator, and no limit of effort from which to make one"
                )
            gain = torque / FULL_TORQUE_AT
            joint.damping[0], joint.armature = max(joint.damping[0], DAMPING * gain), joint.armature or ARMATURE * gain
            servo = spec.add_actuator(name=joint.name, target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
            servo.set_to_position(kp=gain)
            servo.forcerange, joint.actfrcrange = [-torque, torque], [0, 0]
            joint.actfrclimited = mujoco.mjtLimited.mjLIMITED_FALSE

    def pose(self, model: mujoco.MjModel, qpos: np.ndarray) -> None:
        qpos[2] = self._legs.height
        qpos[[model.joint(name).qposadr[0] for name in self._legs.names]] = self._legs.pose("stance")

    def ranges(self) -> dict[str, tuple[float, float]]:
        return dict(zip(self._legs.names, self._legs.ranges, strict=True))

    def posture_fault(self, upright: np.ndarray, height: np.ndarray) -> str | None:
        if standing(upright, height / self._legs.height)[0]:
            return None
        return "it does not stay standing in its stance; check drive.height and each `stance`"

    def _joint_faults(self, joint: mujoco.MjsJoint, actuator: mujoco.MjsActuator) -> Iterator[str]:
        if actuator.biasprm[1] >= 0:
            yield "needs a position actuator"
        if not joint.limited:
            yield "has no limits on its angle; give it a range, or in a URDF make it revolute"
            return
        low, high = self.ranges()[joint.name]
        for pose in ("stance", "crouch"):
            if not low <= (angle := self._legs.pose(pose)[self._legs.names.index(joint.name)]) <= high:
                yield f"is at {angle:g} in the spec's {pose}, outside its range of {low:g} to {high:g}"
