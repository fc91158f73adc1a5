"""MuJoCo's controls as Isaac Lab's commands: a servo's is a joint target, and a rotor's a wrench on its body."""

import mujoco
import numpy as np
import torch
from torch import Tensor

from .assets import Asset
from .fields import Fields


class Actuators:
    def __init__(self, fields: Fields, assets: list[Asset], device: str) -> None:
        model, self._device = fields.model, device
        on_joint = model.actuator_trntype == mujoco.mjtTrn.mjTRN_JOINT
        limited = model.actuator_ctrllimited.astype(bool)[:, None]
        self._range = self._tensor(np.where(limited, model.actuator_ctrlrange, [-np.inf, np.inf]).T)
        stiffness, damping = -fields["actuator_biasprm"][..., 1:3].transpose(2, 0, 1)
        # A drive pulls towards its target with its whole gain, so a motor that falls short gets a lesser target.
        drive = np.where(on_joint, np.where(stiffness > 0, stiffness, damping), 1)
        self._scale = self._tensor(fields["actuator_gainprm"][..., 0] / drive)

        servos, rotors = np.flatnonzero(on_joint), np.flatnonzero(~on_joint)
        self._servos, self._rotors = [], []
        for asset in assets:
            driven = model.jnt_dofadr[model.actuator_trnid[servos, 0], None] == asset.dofs
            if driven.any():
                to_joints = np.zeros((2, model.nu, len(asset.dofs)))
                to_joints[(stiffness[0, servos] == 0).astype(int), servos] = driven
                self._servos.append((asset.asset.actuators.target_command, self._tensor(to_joints)))
            own = rotors[model.site_bodyid[model.actuator_trnid[rotors, 0]] == asset.root]
            if own.size:
                wrenches = np.zeros((model.nu, 6))
                wrenches[own] = [_wrench(model, rotor) for rotor in own]
                self._rotors.append((asset.asset.permanent_wrench_composer, self._tensor(wrenches)))

    def command(self, ctrl: Tensor) -> None:
        """`ctrl` is `[world, actuator]`."""
        ctrl = ctrl.clamp(*self._range) * self._scale
        for targets, to_joints in self._servos:
            position, velocity = ctrl @ to_joints
            targets.set_position_mask(value=position)
            targets.set_velocity_mask(value=velocity)
        for composer, wrenches in self._rotors:
            force, torque = (part.contiguous() for part in (ctrl @ wrenches)[:, None].split(3, -1))
            composer.set_forces_and_torques_mask(forces=force, torques=torque)

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self._device)


def _wrench(model: mujoco.MjModel, rotor: int) -> np.ndarray:
    """For a control of 1: in its body's frame, and about its centre of mass."""
    site, turn = model.site(model.actuator_trnid[rotor, 0]), np.zeros(9)
    mujoco.mju_quat2Mat(turn, site.quat)
    force, torque = model.actuator_gear[rotor].reshape(2, 3) @ turn.reshape(3, 3).T
    return np.concatenate([force, torque + np.cross(site.pos - model.body_ipos[site.bodyid[0]], force)])
