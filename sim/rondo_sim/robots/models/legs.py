"""The model of a robot on legs."""

from collections.abc import Iterator
from pathlib import Path

import mujoco
import numpy as np

from rondo_core.robot.spec import Robot
from rondo_core.settings import suggest
from rondo_core.standing import standing
from rondo_core.yaml_file import YamlFile
from rondo_sim.robots.model_file import read_model
from rondo_sim.robots.models.chassis import Chassis, Fault
from rondo_sim.robots.models.editing import hold_still
from rondo_sim.robots.models.limbs import bears, find_feet, holding_torques, lowest, moved_by
from rondo_sim.robots.models.servos import effort, fit_servos, stiffness

HEIGHT_LEEWAY = 0.05
"""The share by which a spec's height may be off."""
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
        model = read_model(path).compile()
        joints = [model.joint(index).name for index in range(model.njnt)]
        for name in (name for name in (*legs.names, *(each.name for each in legs.held)) if name not in joints):
            raise file.error(("drive", "joints"), f"{path.name} has no joint '{name}'; {suggest(name, joints)}")
        for joint in legs.joints:
            own = model.joint(joint.name)
            ranges += [low_high := tuple(own.range.clip(*joint.within).tolist()) if own.limited else joint.within]
            ranges += [tuple(sorted(joint.sign * end for end in low_high))] if joint.twin else []
        skills = {"walker": legs.walker, "riser": legs.riser}
        files = {key: str(Path(file.path).parent / name) for key, name in skills.items() if name.endswith(".onnx")}
        told = {"ranges": tuple(ranges), "feet": self._feet(model, file)}
        return self.robot.model_copy(update={"drive": legs.model_copy(update=files | told)})

    def hold_joints(self, spec: mujoco.MjSpec) -> None:
        model, named = spec.compile(), {joint.name: joint.angle for joint in self._legs.held}
        angles = {}
        for joint in spec.joints:
            if joint.name not in self._legs.names and joint.type != mujoco.mjtJoint.mjJNT_FREE:
                ends = model.jnt_range[joint.id] if model.jnt_limited[joint.id] else (None, None)
                angles[joint] = named.get(joint.name, np.clip(model.qpos0[model.jnt_qposadr[joint.id]], *ends))
        hold_still(spec, angles)

    def stand(self, spec: mujoco.MjSpec) -> None:
        spec.worldbody.bodies[0].pos[2] = self._legs.height

    def actuate(self, spec: mujoco.MjSpec) -> None:
        gains = {
            name: (joint.gain, joint.damping or 0.0) if joint.gain else None
            for joint in self._legs.joints
            for name in filter(None, (joint.name, joint.twin))
        }
        fit_servos(spec, gains, self._legs.height)

    def pose(self, model: mujoco.MjModel, qpos: np.ndarray) -> None:
        qpos[2] = self._legs.height
        qpos[[model.joint(name).qposadr[0] for name in self._legs.names]] = self._legs.pose("stance")

    def ranges(self) -> dict[str, tuple[float, float]]:
        return dict(zip(self._legs.names, self._legs.ranges, strict=True))

    def stays_up(self, upright: np.ndarray, height: np.ndarray) -> np.ndarray:
        return standing(upright, height / self._legs.height)

    def posture_faults(self, model: mujoco.MjModel, data: mujoco.MjData, stayed_up: np.ndarray) -> Iterator[Fault]:
        """Under a real robot's gains it may need a policy to balance. Guessed ones must hold it up alone."""
        legs = self._legs
        if not legs.feet:
            yield "the stance does not put two feet or four on the floor; check each `stance`, or name drive.feet", ()
            return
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

    def _feet(self, model: mujoco.MjModel, file: YamlFile) -> tuple[str, ...]:
        """Each is the link that the last joint of its leg moves."""
        legs, data = self._legs, mujoco.MjData(model)
        if not legs.feet:
            data.qpos[[model.joint(name).qposadr[0] for name in legs.names]] = legs.pose("stance")
            mujoco.mj_kinematics(model, data)
            return find_feet(model, data, legs.names)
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
