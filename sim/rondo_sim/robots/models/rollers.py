"""Ideal rollers, which cost a small part of what modelled ones would and need no shorter time step.

A wheel with rollers grips along its lowest roller's axis, and gives way across it. So does a ball that is driven about
one axis of the chassis and free about the others.
"""

import mujoco
import numpy as np

from rondo_core.errors import RondoError
from rondo_core.robot.omni import Omni
from rondo_sim.robots.contacts import FLOOR_BIT
from rondo_sim.robots.models.editing import posed
from rondo_sim.robots.models.wheels import UP, Hub, WheeledChassis, add_tyre, hubs

BALL_SHARE = 0.005
"""Each ball's share of the robot's mass."""


class OmniChassis(WheeledChassis):
    fitted = ()
    _drive: Omni

    def simplify(self, spec: mujoco.MjSpec) -> None:
        _swap_wheels_for_balls(spec, self._drive)
        spec.compile()

    def _mounted(self, hub: Hub) -> float:
        return np.cos(self._drive.wheels[self._drive.names.index(hub.joint.name)].rollers)


def _swap_wheels_for_balls(spec: mujoco.MjSpec, drive: Omni) -> None:
    """The wheels stay, fixed, to be seen and run into. Their joints' names and motors go to the balls."""
    found, data, base = hubs(spec, drive.names), posed(spec), spec.worldbody.bodies[0]
    mass, radius, origin = data.model.body_mass.sum() * BALL_SHARE, drive.wheel_radius, data.xpos[1]
    motors = {actuator.target: actuator for actuator in spec.actuators}
    grips = []
    for wheel, hub in zip(drive.wheels, found, strict=True):
        lean, old = np.cos(wheel.rollers), hub.joint.parent
        grip = lean * hub.rolls + np.sin(wheel.rollers) * np.cross(UP, hub.rolls)
        grips.append([*grip[:2], np.cross(hub.centre - origin, grip)[2] / radius])
        # A ball's rotor resists about every axis, and a wheel's about one.
        spread = {key: getattr(hub.joint, key) / (2 * lean**2) for key in ("armature", "damping")}
        hub.joint.name = ""
        for geom in old.find_all("geom"):
            bits = (geom.contype & ~FLOOR_BIT, geom.conaffinity & ~FLOOR_BIT)
            geom.contype, geom.conaffinity = bits
        for joint in old.find_all("joint"):
            spec.delete(joint)

        inertia = np.full(3, 0.4 * mass * radius**2)
        ball = base.add_body(pos=hub.centre - origin, mass=mass, inertia=inertia, ipos=[0, 0, 0], explicitinertial=True)
        ball.add_joint(name=wheel.joint, type=mujoco.mjtJoint.mjJNT_BALL, **spread)
        add_tyre(ball, radius, np.zeros(3))
        motor = motors[wheel.joint]
        motor.trntype, motor.gear = mujoco.mjtTrn.mjTRN_JOINTINPARENT, [*np.cross(UP, grip) / lean, 0, 0, 0]
    if np.linalg.svd(grips, compute_uv=False)[-1] < 0.3:
        raise RondoError("these wheels leave the robot free to slide or to spin; check the signs of their `rollers`")
