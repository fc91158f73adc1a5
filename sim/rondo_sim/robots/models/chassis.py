"""The interface between a kind of robot and the model that a lab has of it."""

from collections.abc import Iterator
from typing import ClassVar

import mujoco
import numpy as np

from rondo_core.errors import RondoError
from rondo_core.robot.spec import Robot
from rondo_core.yaml_file import YamlFile

Fault = tuple[str, tuple[str, ...]]
"""What is wrong with its mend, and the links at fault."""
UNLIMITED = "has no limit on its torque; give its actuator a forcerange, or in a URDF a <limit effort>"


class Chassis:
    """What a model needs in order to be driven, and what can be wrong with it. This one has its own actuators."""

    fitted: ClassVar[tuple[str, ...]] = ()
    """The keys of a dynamics file that describe it, beside those of every robot."""
    keeps_within_radius: ClassVar[bool] = True

    def __init__(self, robot: Robot) -> None:
        self.robot = robot

    def loaded(self, file: YamlFile) -> Robot:
        """The spec in that file, with what its model tells."""
        return self.robot

    @property
    def joints(self) -> tuple[str, ...]:
        """Those that the real robot drives."""
        return self.robot.drive.names

    @property
    def fits_solids(self) -> bool:
        """Whether `fit_solids` is to replace the model's."""
        return False

    def fit_solids(self, spec: mujoco.MjSpec) -> None:
        raise NotImplementedError

    def held_joints(self, spec: mujoco.MjSpec) -> dict[mujoco.MjsJoint, float]:
        """Those to fix, each with its angle."""
        return {spec.joint(joint.name): joint.angle for joint in self.robot.drive.held}

    def stand(self, spec: mujoco.MjSpec) -> None:
        """Put on the floor a model that has just been given its free joint."""

    def needs_motors(self, spec: mujoco.MjSpec) -> bool:
        """Whether `add_actuators` is to make them, after `remove_motors`."""
        return not spec.actuators

    def remove_motors(self, spec: mujoco.MjSpec) -> None:
        for actuator in spec.actuators:
            spec.delete(actuator)

    def add_actuators(self, spec: mujoco.MjSpec) -> None:
        raise RondoError("it has no actuators; give it those that move it")

    def tune_actuators(self, spec: mujoco.MjSpec) -> None:
        """Apply what the spec says of them."""

    def check_actuators(self, model: mujoco.MjModel) -> None:
        if self.robot.drive.names and (model.actuator_trntype != mujoco.mjtTrn.mjTRN_JOINT).any():
            raise RondoError("every actuator must be on a joint")

    def simplify(self, spec: mujoco.MjSpec) -> None:
        """From the model as the lab would know it to the one that is simulated."""

    def pose(self, model: mujoco.MjModel, qpos: np.ndarray) -> None:
        """Change the model's defaults to its pose at rest."""

    def ranges(self) -> dict[str, tuple[float, float]]:
        """Of the joints that it keeps within less than the model's."""
        return {}

    def missing_limits(self, model: mujoco.MjModel) -> Iterator[Fault]:
        """Limits that are missing, or that the spec contradicts. A policy would learn what real motors cannot do."""
        for index in range(model.nu):
            actuator, on_a_joint = model.actuator(index), model.actuator_trntype[index] == mujoco.mjtTrn.mjTRN_JOINT
            limited = actuator.forcelimited or (on_a_joint and model.jnt_actfrclimited[actuator.trnid[0]])
            if on_a_joint and (joint := model.joint(actuator.trnid[0])).name in self.robot.drive.names:
                for fault in (*self._joint_faults(joint, actuator), *([] if limited else [UNLIMITED])):
                    yield f"the joint '{joint.name}' {fault}", (model.body(joint.bodyid[0]).name,)
            elif not (self.robot.drive.names or limited or (actuator.ctrllimited and not actuator.biastype)):
                mend = "a forcerange" if actuator.biastype else "a ctrlrange"
                yield f"the motor '{actuator.name}' has unlimited thrust; give it {mend}", ()

    def stays_up(self, upright: np.ndarray, height: np.ndarray) -> np.ndarray:
        """After each of its drive's `manoeuvres`, from the cosine of its tilt and its height."""
        return upright >= 0.9

    def motion_faults(self, model: mujoco.MjModel, data: mujoco.MjData, stayed_up: np.ndarray) -> Iterator[Fault]:
        """In how it stands on the floor. `data` has it at rest."""
        if not stayed_up.all():
            yield "it tips over as it drives; check its centre of mass and its casters", ()

    def _joint_faults(self, joint: mujoco.MjsJoint, actuator: mujoco.MjsActuator) -> Iterator[str]:
        yield from ()
