"""Skid steer, as the two wheels that would move a robot alike: in the middle, and further apart than the real ones.

Tyres that really slide would hop at the usual time step, and turn it faster at some headings than at others.
"""

import mujoco
import numpy as np

from rondo_core.robot.differential import DifferentialDrive
from rondo_core.robot.spec import Robot
from rondo_sim.robots.contacts import FLOOR_BIT
from rondo_sim.robots.models.editing import fuse_fixed_links, hold_still, posed
from rondo_sim.robots.models.wheels import WheeledChassis, add_tyre, hubs

RELIEF = 0.005
"""The real wheels are raised by this share of their radius, so that the two bear most of the weight."""
MASS_SHARE = 1e-5


class DifferentialChassis(WheeledChassis):
    _drive: DifferentialDrive

    def __init__(self, robot: Robot) -> None:
        super().__init__(robot)
        self._others = tuple(name for axle in self._drive.other_axles for name in axle)

    @property
    def joints(self) -> tuple[str, ...]:
        return *self._drive.names, *self._others

    def needs_motors(self, spec: mujoco.MjSpec) -> bool:
        return bool(self._others) or super().needs_motors(spec)

    def add_actuators(self, spec: mujoco.MjSpec) -> None:
        if self._others:
            self._merge_axles(spec)
        super().add_actuators(spec)

    def _merge_axles(self, spec: mujoco.MjSpec) -> None:
        """The real wheels stay, fixed, to be seen and run into, and to keep it level without friction."""
        drive, found, data = self._drive, hubs(spec, self.joints), posed(spec)
        base, radius, origin = spec.worldbody.bodies[0], drive.wheel_radius, data.xpos[1]
        middle = np.mean([hub.centre for hub in found], 0) - origin
        torque = min(hub.joint.actfrcrange[1] for hub in found) * len(found) / 2
        for hub in found:
            for geom in hub.joint.parent.geoms:
                geom.contype, geom.conaffinity = geom.contype & ~FLOOR_BIT, geom.conaffinity & ~FLOOR_BIT
            add_tyre(base, radius, hub.centre - origin + [0, 0, RELIEF * radius])
        hold_still(spec, {hub.joint: 0.0 for hub in found})
        mass = MASS_SHARE * data.model.body_mass.sum()
        inertial = {"mass": mass, "inertia": np.full(3, mass * radius**2), "ipos": [0, 0, 0], "explicitinertial": True}
        for name, side in zip(drive.names, (0.5, -0.5), strict=True):
            place = middle + np.array([0, side * drive.wheel_separation, 0])
            joint = base.add_body(name=f"{name}/tyre", pos=place, **inertial).add_joint(name=name, axis=[0, 1, 0])
            joint.actfrcrange = [-torque, torque]
        fuse_fixed_links(spec)
