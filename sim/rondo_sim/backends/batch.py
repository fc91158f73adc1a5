"""The `mujoco` backend: `mujoco.batch` on every core."""

import copy
import ctypes
from pathlib import Path

import mujoco
import numpy as np
import torch
from mujoco.batch import Batch, SimulationError
from torch import Tensor

from rondo_sim.common.capture import outside
from rondo_sim.common.cores import cores

WORLDS_PER_THREAD = 8
"""With fewer, waking a thread costs more than it saves."""


class BatchBackend:
    def __init__(self, model: mujoco.MjModel, worlds: int, fields: dict[str, np.ndarray]) -> None:
        model = copy.copy(model)
        # MuJoCo would restart a world that blows up without telling us, and drop a log file in the user's folder.
        model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_AUTORESET
        # A search tree within each body costs more than it saves, with so few geoms to a body.
        model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_MIDPHASE
        log = mujoco.MjLogConfig.get()
        log.logto_file = False
        log.set()
        _stop_profiling()
        self.batch = Batch(model, worlds, nthread=min(cores(), max(1, worlds // WORLDS_PER_THREAD)))
        for name, values in fields.items():
            self.batch.expand(name)[:] = values
        self.batch.set_const()
        self._defaults = self.batch.state[0].copy()
        self.qpos = torch.from_numpy(self.batch.qpos)
        self.qvel = torch.from_numpy(self.batch.qvel)
        self.ctrl = torch.from_numpy(self.batch.ctrl)
        self.mocap_pos = torch.from_numpy(self.batch.mocap_pos)
        self.history = torch.from_numpy(self.batch.history)
        self.sensordata = self.qpos.new_zeros(worlds, model.nsensordata)
        self._sensed = self.batch.bind("sensordata") if model.nsensor else None

    @outside
    def step(self, substeps: int) -> None:
        try:
            self.batch.step(nstep=substeps)
        except SimulationError as error:
            self.batch.qpos[error.ids] = np.nan
        if self._sensed is not None:  # MuJoCo's own array cannot be cleared at a reset.
            self.sensordata.numpy()[:] = self._sensed

    @outside
    def reset(self, worlds: Tensor) -> None:
        self.batch.state[worlds.numpy()] = self._defaults  # `Batch.reset` would wake the threads for the same.
        self.sensordata.numpy()[worlds.numpy()] = 0


def _stop_profiling() -> None:
    """MuJoCo's bindings time every stage, which is a sixth of a small model's step, and offer no way to stop."""
    for library in Path(mujoco.__file__).parent.glob("*mujoco.*"):
        ctypes.c_void_p.in_dll(ctypes.CDLL(str(library)), "mjcb_time").value = None
