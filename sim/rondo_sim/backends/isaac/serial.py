"""The `mujoco` backend in Isaac Lab's interpreter, whose MuJoCo has no `mujoco.batch`."""

import copy

import mujoco
import numpy as np
import torch
from torch import Tensor

from rondo_sim.common.capture import outside

STATE = ("qpos", "qvel", "ctrl", "mocap_pos", "history", "sensordata")


class SerialBackend:
    """One world after another, which is enough for the few in which a run checks its exported policy."""

    qpos: Tensor
    qvel: Tensor
    ctrl: Tensor
    mocap_pos: Tensor
    history: Tensor
    sensordata: Tensor

    def __init__(self, model: mujoco.MjModel, worlds: int, fields: dict[str, np.ndarray]) -> None:
        self._worlds = []
        for world in range(worlds):
            own = copy.copy(model)
            own.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_AUTORESET | mujoco.mjtDisableBit.mjDSBL_MIDPHASE
            for name, values in fields.items():
                getattr(own, name)[:] = values[world]
            mujoco.mj_setConst(own, mujoco.MjData(own))
            self._worlds.append((own, mujoco.MjData(own)))
        for name in STATE:
            setattr(self, name, torch.tensor(np.stack([getattr(data, name) for _, data in self._worlds])))

    @outside
    def step(self, substeps: int) -> None:
        for world, (model, data) in enumerate(self._worlds):
            for name in STATE:
                getattr(data, name)[:] = getattr(self, name).numpy()[world]
            mujoco.mj_step(model, data, substeps)
            self._read(world)

    @outside
    def reset(self, worlds: Tensor) -> None:
        for world in worlds.nonzero().flatten().tolist():
            mujoco.mj_resetData(*self._worlds[world])
            self._read(world)

    def _read(self, world: int) -> None:
        _, data = self._worlds[world]
        for name in STATE:
            getattr(self, name).numpy()[world] = getattr(data, name)
