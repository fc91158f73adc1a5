"""The model of a robot on legs."""

from collections.abc import Iterator
from pathlib import Path

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from rondo_core.robot.drive import HeldJoint
from rondo_core.robot.legs import UNBOUNDED
from rondo_core.robot.spec import Robot
from rondo_core.settings import suggest
from rondo_core.standing import standing
from rondo_core.yaml_file import YamlFile
from rondo_sim.robots.model_file import read_model
from rondo_sim.robots.models.chassis import Chassis, Fault
from rondo_sim.robots.models.editing import default_angle
from rondo_sim.robots.models.limbs import bears, find_feet, holding_torques, lowest, moved_by
from rondo_sim.robots.models.servos import effort, fit_servos, stiffness
from rondo_sim.robots.models.solids import exclude_neighbours, fit_solids

HEIGHT_LEEWAY = 0.05
"""The share by which a spec's height may be off."""
SHELTERED = 0.12
"""Among simple solids, a link that reaches less than this share of the height lies sheltered between others."""
MOST_SAG = 0.4
"""Of a joint under the robot's weight, in radians."""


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
        model = read_model(path).spec.compile()
        joints = [model.joint(index).name for index in range(model.njnt)]
        for name in (name for name in (*legs.names, *(each.name for each in legs.held)) if name not in joints):
            raise file.error(("drive", "joints"), f"{path.name} has no joint '{name}'; {suggest(name, joints)}")
        for joint in legs.joints:
            own = model.joint(joint.name)
            ranges += [low_high := tuple(own.range.clip(*joint.within).tolist()) if own.limited else joint.within]
            ranges += [tuple(sorted(joint.sign * end for end in low_high))] if joint.twin else []
        skills = {"walker": legs.walker, "riser": legs.riser}
        files = {key: str(Path(file.path).parent / name) for key, name in skills.items() if name.endswith(".onnx")}
        told = {"ranges": tuple(ranges), "feet": self._feet(model, file), "held": legs.held + self._off_zero(model)}
        return self.robot.model_copy(update={"drive": legs.model_copy(update=files | told)})

    @property
    def fits_solids(self) -> bool:
        return self._legs.simple_solids

    def fit_solids(self, spec: mujoco.MjSpec) -> None:
        legs, data = self._legs, self._in_stance(spec)
        # Replay does not load a spec, so its feet may be left out, or be links that have been fused.
        known = legs.feet and all(map(spec.body, legs.feet))
        names = legs.feet if known else find_feet(data.model, data, legs.names, any_number=True)
        feet = [data.model.body(foot).id for foot in names]
        fit_solids(spec, data, feet, sheltered=min(SHELTERED * legs.height, 0.4 * self.robot.radius))
        exclude_neighbours(spec, self._in_stance(spec), margin=0.005 * legs.height)

    def held_joints(self, spec: mujoco.MjSpec) -> dict[mujoco.MjsJoint, float]:
        """And every other that it does not drive."""
        model, free = spec.compile(), mujoco.mjtJoint.mjJNT_FREE
        others = [joint for joint in spec.joints if joint.name not in self._legs.names and joint.type != free]
        return {joint: default_angle(model, joint.id) for joint in others} | super().held_joints(spec)

    def stand(self, spec: mujoco.MjSpec) -> None:
        spec.worldbody.bodies[0].pos[2] = self._legs.height

    def add_actuators(self, spec: mujoco.MjSpec) -> None:
        """Tuning makes them."""

    def tune_actuators(self, spec: mujoco.MjSpec) -> None:
        joints = {name: joint for joint in self._legs.joints for name in (joint.name, joint.twin) if name}
        model = spec.compile()
        for name, joint in joints.items():
            if joint.within != UNBOUNDED and not model.joint(name).limited:
                own, ends = (
                    spec.joint(name),
                    np.sort(np.multiply(joint.within, joint.sign if name == joint.twin else 1)),
                )
                own.range = np.degrees(ends) if own.compiler.degree else ends
                own.limited = mujoco.mjtLimited.mjLIMITED_TRUE
        fit_servos(spec, joints, self._legs.height)

    def _in_stance(self, spec: mujoco.MjSpec) -> mujoco.MjData:
        data = mujoco.MjData(model := spec.compile())
        self.pose(model, data.qpos)
        mujoco.mj_kinematics(model, data)
        return data

    def pose(self, model: mujoco.MjModel, qpos: np.ndarray) -> None:
        qpos[2:7] = self._legs.height, 1, 0, 0, 0
        qpos[[model.joint(name).qposadr[0] for name in self._legs.names]] = self._legs.pose("stance")

    def ranges(self) -> dict[str, tuple[float, float]]:
        return dict(zip(self._legs.names, self._legs.ranges, strict=True))

    def stays_up(self, upright: np.ndarray, height: np.ndarray) -> np.ndarray:
        return standing(upright, height / self._legs.height)

    def motion_faults(self, model: mujoco.MjModel, data: mujoco.MjData, stayed_up: np.ndarray) -> Iterator[Fault]:
        """Under a real robot's gains it may need a policy to balance. Guessed ones must hold it up alone."""
        legs = self._legs
        if abs(gap := lowest(model, data, np.arange(model.nbody) > 0)) > HEIGHT_LEEWAY * legs.height:
            yield f"in its stance its origin is {legs.height - gap:.3f} m up; set drive.height to that", legs.feet
        if stayed_up[0]:
            return
        feet = [model.body(foot).id for foot in legs.feet]
        if (torques := holding_torques(model, data, feet)) is None:
            yield "in its stance its centre of mass is not over its feet; check each `stance`", legs.feet
            return
        loads = {name: abs(torques[model.joint(name).dofadr[0]]) for name in legs.names}
        weak = [fault for name, load in loads.items() for fault in _weakness(model, name, load)]
        yield from weak
        if not (weak or legs.gains):
            bearing = [name for name in legs.names if bears(model, name, feet) and stiffness(model, name)]
            least = min(stiffness(model, name) for name in bearing)
            soft = [name for name in bearing if stiffness(model, name) == least][-len(feet) * 2 :]
            message = f"it does not stay standing, with a gain of only {least:.3g} Nm/rad at {', '.join(soft)}"
            links = tuple(model.body(model.joint(name).bodyid[0]).name for name in soft)
            yield f"{message}; give every joint the `gain` and `damping` of the real robot", links

    def _off_zero(self, model: mujoco.MjModel) -> tuple[HeldJoint, ...]:
        """The joints that the spec leaves out, and that are not held at 0. A real robot must hold them alike."""
        listed = {"", *self._legs.names, *(each.name for each in self._legs.held)}
        hinges = np.flatnonzero(model.jnt_type == mujoco.mjtJoint.mjJNT_HINGE).tolist()
        angles = {model.joint(joint).name: default_angle(model, joint) for joint in hinges}
        return tuple(
            HeldJoint(name=name, angle=angle) for name, angle in angles.items() if angle and name not in listed
        )

    def _feet(self, model: mujoco.MjModel, file: YamlFile) -> tuple[str, ...]:
        """Each is the link that the last joint of its leg moves."""
        legs, data = self._legs, mujoco.MjData(model)
        if not legs.feet:
            data.qpos[[model.joint(name).qposadr[0] for name in legs.names]] = legs.pose("stance")
            if base := self.robot.base:
                root = model.body(1)
                root.quat[:] = Rotation.from_euler("xyz", base.rpy).inv().as_quat(scalar_first=True)
                data.qpos[3:7] = root.quat if root.jntnum else data.qpos[3:7]
            mujoco.mj_kinematics(model, data)
            if not (feet := find_feet(model, data, legs.names, any_number=True)):
                raise file.error(("drive", "joints"), "move fewer than two limbs; list the joints of both legs")
            return feet
        links, names = moved_by(model, legs.names), [model.body(body).name for body in range(model.nbody)]
        for name in (name for name in legs.feet if name not in names):
            raise file.error(("drive", "feet"), f"the model has no link '{name}'; {suggest(name, names)}")
        return tuple(names[links[names.index(name)]] for name in legs.feet)

    def _joint_faults(self, joint: mujoco.MjsJoint, actuator: mujoco.MjsActuator) -> Iterator[str]:
        if not joint.limited:
            yield "has no limits on its angle; give it a range, or in a URDF make it revolute"
            return
        low, high = self.ranges()[joint.name]
        for pose in ("stance", "crouch"):
            if not low <= (angle := self._legs.pose(pose)[self._legs.names.index(joint.name)]) <= high:
                yield f"is at {angle:g} in the spec's {pose}, outside its range of {low:g} to {high:g}"


def _weakness(model: mujoco.MjModel, joint: str, load: float) -> Iterator[Fault]:
    needs, link = f"the joint '{joint}' needs {load:.3g} Nm to stand", (model.body(model.joint(joint).bodyid[0]).name,)
    if load > (limit := effort(model, joint)):
        yield f"{needs}, and has {limit:.3g}; straighten the stance, or check its limit", link
    elif load > MOST_SAG * (gain := stiffness(model, joint)):
        yield f"{needs}, and sags under that with a gain of {gain:.3g} Nm/rad; raise its `gain`", link
