"""The model of a quadrotor."""

import mujoco
import numpy as np

from rondo_core.errors import RondoError
from rondo_core.robot.holonomic import Holonomic
from rondo_core.robot.spec import Robot
from rondo_sim.robots.models.chassis import Chassis
from rondo_sim.robots.models.editing import posed
from rondo_sim.robots.models.limbs import lowest

MEND = "or let `rondo robot new` give the spec its `rotors`"


class Airframe(Chassis):
    fitted = "velocity_gain", "attitude_gain", "max_tilt", "drag"

    def __init__(self, robot: Robot) -> None:
        super().__init__(robot)
        assert isinstance(robot.drive, Holonomic)
        self._rotors = robot.drive.rotors

    def stand(self, spec: mujoco.MjSpec) -> None:
        data = posed(spec)
        spec.worldbody.bodies[0].pos[2] -= lowest(data.model, data, np.arange(data.model.nbody) > 0)

    def needs_motors(self, spec: mujoco.MjSpec) -> bool:
        return bool(self._rotors)

    def add_actuators(self, spec: mujoco.MjSpec) -> None:
        for number, rotor in enumerate(self._rotors):
            site = spec.worldbody.bodies[0].add_site(name=f"rotor/{number}", pos=rotor.position, group=5)
            motor = spec.add_actuator(name=site.name, target=site.name, trntype=mujoco.mjtTrn.mjTRN_SITE)
            motor.set_to_motor()
            motor.gear, motor.ctrlrange = [0, 0, 1, 0, 0, rotor.torque], [0, rotor.thrust]
        self.stand(spec)

    def check_actuators(self, model: mujoco.MjModel) -> None:
        if fault := rotor_fault(model):
            raise RondoError(fault)


def rotor_fault(model: mujoco.MjModel) -> str | None:
    """Why the flight controller cannot fly a model on its actuators."""
    if model.actuator_trntype.tolist() != 4 * [mujoco.mjtTrn.mjTRN_SITE]:
        return f"a drone must have four motors, each on a site, and no other actuators; give it those, {MEND}"
    sites, gears = model.actuator_trnid[:, 0], model.actuator_gear
    _, x, y, _ = model.site_quat[sites].T
    if (gears[:, 2] * (1 - 2 * (x * x + y * y)) < 0.5).any() or (model.site_bodyid[sites] != 1).any():
        return f"each motor must be one rotor's thrust, upwards from a site of its first body; make them so, {MEND}"
    arms = np.column_stack([np.ones(4), model.site_pos[sites, :2], gears[:, 5]])
    spread = np.linalg.svd(arms / np.linalg.norm(arms, axis=0).clip(min=1e-9), compute_uv=False)
    if np.linalg.matrix_rank(arms[:, :3], tol=1e-4) < 3:
        return f"each motor must be one rotor's thrust, and their sites lie in a line; move them to the rotors, {MEND}"
    if spread[-1] < 0.2:
        return (
            "its rotors' spins cannot turn it without tilting it; neighbours must spin opposite ways, "
            f"so alternate the signs that end their `gear`, {MEND}"
        )
    return None
