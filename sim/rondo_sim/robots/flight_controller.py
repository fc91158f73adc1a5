"""The velocity controller that runs on board a quadrotor. Training and the fit to logs share this.

It is a cascade, as in a Crazyflie's firmware: velocity gives a wanted force, its direction a wanted attitude, and
that the body rates, the torques and each motor's thrust.
"""

import math
from collections.abc import Mapping

import mujoco
import numpy as np
import torch
from torch import Tensor

from rondo_sim.common.quaternions import unrotate

GRAVITY = 9.81
TUNING = {"velocity_gain": 3.5, "attitude_gain": 10.0, "max_tilt": math.radians(20)}
"""The values that a dynamics file may replace, by their keys there."""
CLIMB_GAIN, RATE_GAIN = 6.0, 28.0
"""In 1/s."""
TRIM_GAIN = 0.4
"""In 1/m: it integrates the error in climb rate into a factor on thrust."""
MOTOR_LAG = 0.025
"""The time constant of a rotor's thrust, in seconds."""


class FlightController:
    """For many drones of one kind. Tensors have the leading axes of `hover`."""

    def __init__(self, model: mujoco.MjModel, motors: np.ndarray, hover: Tensor, tuning: Mapping[str, Tensor]) -> None:
        """`motors` are the actuators of one of them. Each drone needs `hover` times the nominal thrust."""
        sites = model.actuator_trnid[motors, 0]
        body = model.body_rootid[model.site_bodyid[sites[0]]]
        x, y, _ = (model.site_pos[sites] - model.body_ipos[body]).T
        mujoco.mju_quat2Mat(axes := np.empty(9), model.body_iquat[body])
        wrench = np.stack([np.ones(4), y, -x, model.actuator_gear[motors, 5]])
        inertia = [model.body_subtreemass[body], *axes.reshape(3, 3) ** 2 @ model.body_inertia[body]]
        self._mixer = hover.new_tensor((np.linalg.inv(wrench) * inertia).T)
        """From the acceleration along the thrust and about each axis to the four thrusts."""
        self._most_thrust = float(model.actuator_ctrlrange[motors[0], 1])
        self._timestep = model.opt.timestep
        self._velocity_gain = tuning["velocity_gain"][..., None]
        self._attitude_gain = tuning["attitude_gain"][..., None]
        self._steepest = tuning["max_tilt"].tan()[..., None]
        self._hover = hover
        self._trim = hover.clone()
        self._thrusts = self._hovering()

    def step(self, wanted: Tensor, attitude: Tensor, twist: Tensor, powered: Tensor) -> Tensor:
        """The thrusts `[..., 4]` for one physics step, given a `wanted` velocity in the arena's frame.

        `attitude` and `twist` are as MuJoCo has them for a free joint. Motors run only in the mask `powered`.
        """
        error = wanted - twist[..., :3]
        trim = (self._trim + TRIM_GAIN * self._timestep * error[..., 2]).clamp(0.5, 2)
        self._trim = torch.where(powered, trim, self._hover)
        up = (GRAVITY + CLIMB_GAIN * error[..., 2:]).clamp(GRAVITY / 2, 1.5 * GRAVITY)
        level = (self._velocity_gain * error[..., :2]).clamp(-self._steepest * up, self._steepest * up)
        # Into the body's frame, where the turn that brings its z onto the force is z × force.
        x, y, z = unrotate(attitude, torch.cat([level, up], -1)).unbind(-1)
        rates = torch.stack([-y, x, torch.zeros_like(x)], -1) * (self._attitude_gain / up)
        accelerations = torch.cat([(z * trim)[..., None], RATE_GAIN * (rates - twist[..., 3:])], -1)
        thrusts = (accelerations @ self._mixer).clamp(0, self._most_thrust) * powered[..., None]
        self._thrusts = torch.lerp(self._thrusts, thrusts, 1 - math.exp(-self._timestep / MOTOR_LAG))
        return self._thrusts

    def settle(self, drones: Tensor) -> None:
        """Put the masked drones' motors in a steady hover."""
        self._trim = torch.where(drones, self._hover, self._trim)
        self._thrusts = torch.where(drones[..., None], self._hovering(), self._thrusts)

    def cut(self, drones: Tensor) -> None:
        """Stop the masked drones' motors at once."""
        self._thrusts = self._thrusts * ~drones[..., None]

    def _hovering(self) -> Tensor:
        return GRAVITY * self._hover[..., None] * self._mixer[0]
