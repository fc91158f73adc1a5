"""The model of a robot on driven wheels: where they are, and the tyres and motors of one that has none."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import mujoco
import numpy as np

from rondo_core.errors import RondoError
from rondo_core.robot.differential import DifferentialDrive
from rondo_core.robot.omni import Omni
from rondo_core.robot.spec import Robot
from rondo_sim.robots.contacts import FLOOR_BIT, STANDING_BIT
from rondo_sim.robots.model_file import UNDRAWN
from rondo_sim.robots.models.chassis import Chassis, Fault
from rondo_sim.robots.models.editing import posed
from rondo_sim.robots.models.servos import effort

RESPONSE = 0.035
"""The time constant of a wheel's speed, in seconds."""
ROTORS = 5.0
"""The geared rotors' inertia, over the robot's own. Both figures are a Burger's."""
ENDLESS = 100.0
"""A wheel with a wider range than this, in radians, is meant to have none."""
OFF_AXLE = 0.1
"""The share of its radius by which its origin may be ahead of the middle of its wheels, or behind."""
AUTO = mujoco.mjtLimited.mjLIMITED_AUTO
UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class Hub:
    """In the frame of a robot that stands upright at the origin."""

    joint: mujoco.MjsJoint
    centre: np.ndarray
    rolls: np.ndarray
    """The way that a positive speed takes it."""
    within: np.ndarray
    """The centre, in the wheel's own frame."""


def hubs(spec: mujoco.MjSpec, names: tuple[str, ...]) -> list[Hub]:
    data, found = posed(spec), []
    for name in names:
        joint, body = spec.joint(name), data.body(data.model.joint(name).bodyid[0])
        anchor, axis = data.joint(name).xanchor, data.joint(name).xaxis
        if joint.type != mujoco.mjtJoint.mjJNT_HINGE or abs(axis[2]) > 0.5:
            raise RondoError(f"the wheel '{name}' should be a hinge, or a continuous joint, with a level axis")
        # A joint may be anywhere along the axle, and a wheel's mass is in its middle.
        centre = anchor + axis * (axis @ (body.xipos - anchor))
        found.append(Hub(joint, centre, np.cross(axis, UP), (centre - body.xpos) @ body.xmat.reshape(3, 3)))
    return found


class WheeledChassis(Chassis):
    fitted: ClassVar[tuple[str, ...]] = "wheel_radius", "wheel_separation", "motor_gain", "dead_band"

    def __init__(self, robot: Robot) -> None:
        super().__init__(robot)
        assert isinstance(robot.drive, DifferentialDrive | Omni)
        self._drive = robot.drive

    def stand(self, spec: mujoco.MjSpec) -> None:
        lowest = min(hub.centre[2] for hub in hubs(spec, self._drive.names))
        spec.worldbody.bodies[0].pos[2] += self._drive.wheel_radius - lowest

    def needs_motors(self, spec: mujoco.MjSpec) -> bool:
        """Also if those that it has take torques."""
        own = [actuator for actuator in spec.actuators if actuator.target in self._drive.names]
        return bool(self._drive.wheel_torque) or not any(actuator.biastype for actuator in own)

    def remove_motors(self, spec: mujoco.MjSpec) -> None:
        """Each leaves its limit with its joint."""
        model, names = spec.compile(), self.joints
        for name in names:
            if np.isfinite(torque := self._drive.wheel_torque or effort(model, name)):
                spec.joint(name).actfrcrange = [-torque, torque]
        for actuator in (actuator for actuator in spec.actuators if actuator.target in names):
            spec.delete(actuator)

    def add_actuators(self, spec: mujoco.MjSpec) -> None:
        """And tyres. All else slides freely on the floor, as casters do."""
        self.stand(spec)
        drive, found, data = self._drive, hubs(spec, self._drive.names), posed(spec)
        load = data.model.body_mass.sum() * drive.wheel_radius**2 / len(found)
        for geom in spec.geoms:
            geom.condim = 1
        for hub in found:
            joint, body, top = hub.joint, hub.joint.parent, drive.max_speed / drive.wheel_radius / self._mounted(hub)
            for geom in (geom for geom in body.geoms if geom.contype):
                geom.contype = geom.conaffinity = STANDING_BIT
            add_tyre(body, drive.wheel_radius, hub.within)
            joint.armature = joint.armature or ROTORS * load
            motor = spec.add_actuator(name=joint.name, target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
            motor.set_to_velocity(kv=(load + joint.armature) / RESPONSE)
            motor.ctrlrange, motor.forcerange, joint.actfrcrange = [-top, top], joint.actfrcrange, [0, 0]
            motor.gear[0], motor.ctrllimited, motor.forcelimited = 1, AUTO, AUTO
            joint.actfrclimited = mujoco.mjtLimited.mjLIMITED_FALSE
            if np.ptp(data.model.joint(joint.name).range) > ENDLESS:
                joint.limited = mujoco.mjtLimited.mjLIMITED_FALSE

    def motion_faults(self, model: mujoco.MjModel, data: mujoco.MjData, stayed_up: np.ndarray) -> Iterator[Fault]:
        yield from super().motion_faults(model, data, stayed_up)
        drive, driven = self._drive, [model.joint(name).id for name in self._drive.names]
        if drive.holonomic:
            return
        middle = data.xanchor[driven].mean(0) - data.xpos[1]
        as_low = abs(data.xanchor[:, 2] - data.xanchor[driven, 2].mean()) < 0.1 * drive.wheel_radius
        on_trunk = model.body_weldid[model.body_parentid[model.jnt_bodyid]] == 1
        alike = np.flatnonzero(as_low & on_trunk & (abs(data.xaxis[:, 1]) > 0.99))
        if idle := [model.joint(joint) for joint in alike if joint not in driven]:
            names, links = ", ".join(each.name for each in idle), [model.body(each.bodyid[0]).name for each in idle]
            yield (
                f"the wheels {names} are undriven, and slide as casters; for skid steer, list drive.other_axles",
                (*links,),
            )
        elif abs(middle[0]) > OFF_AXLE * self.robot.radius:
            message = f"its origin is {abs(middle[0]):.3g} m from the axle, and swings out as it turns"
            yield f"{message}; move it by {middle[0]:.3g} m along x with base.position", ()

    def _mounted(self, hub: Hub) -> float:
        """Make a positive speed roll it forwards. Returns the share of its rim's speed that reaches the floor."""
        if hub.rolls[0] < 0:
            hub.joint.axis = -hub.joint.axis
        return 1.0

    def _joint_faults(self, joint: mujoco.MjsJoint, actuator: mujoco.MjsActuator) -> Iterator[str]:
        drive = self._drive
        if actuator.biasprm[1] or actuator.biasprm[2] >= 0:
            yield "needs a velocity actuator"
        if joint.limited:
            yield "is a wheel, and has a range; take that away, or in a URDF make it continuous"
        if not actuator.ctrllimited:
            yield "has no limit on its speed; give its actuator a ctrlrange"
        elif (top := abs(actuator.ctrlrange).min() * drive.wheel_radius) < 0.98 * drive.max_speed:
            yield f"reaches {top:.2f} m/s within its ctrlrange, and the spec's max_speed is {drive.max_speed:g}"


def add_tyre(body: mujoco.MjsBody, radius: float, place: np.ndarray) -> None:
    """A narrow tyre meets a flat floor at one point, as a sphere does."""
    contact = {"contype": FLOOR_BIT, "conaffinity": 0, "condim": 3}
    body.add_geom(type=mujoco.mjtGeom.mjGEOM_SPHERE, size=[radius, 0, 0], pos=place, mass=0, group=UNDRAWN, **contact)
