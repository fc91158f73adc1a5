"""The model of a quadrotor."""

import mujoco

from rondo_core.errors import RondoError
from rondo_sim.robots.models.chassis import Chassis


class Airframe(Chassis):
    fitted = "velocity_gain", "attitude_gain", "max_tilt", "drag"

    def add_actuators(self, spec: mujoco.MjSpec) -> None:
        """Nothing tells where its rotors are."""

    def check_actuators(self, model: mujoco.MjModel) -> None:
        if model.actuator_trntype.tolist() != 4 * [mujoco.mjtTrn.mjTRN_SITE]:
            raise RondoError("a drone must have four motors, each on a site, and no other actuators")
