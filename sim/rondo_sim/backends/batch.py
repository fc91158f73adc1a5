"""The `mujoco` backend: `mujoco.batch` on every core."""

import mujoco
import numpy as np
import torch
from mujoco.batch import Batch, SimulationError
from torch import Tensor


class BatchBackend:
    def __init__(
        self, model: mujoco.MjModel, worlds: int, fields: dict[str, np.ndarray], threads: int = 0
    ) -> None:
        self.batch = Batch(model, worlds, threads)
        for name, values in fields.items():
            self.batch.expand(name)[:] = values
        self.batch.set_const()
        self.qpos = torch.from_numpy(self.batch.qpos)
        self.qvel = torch.from_numpy(self.batch.qvel)
        self.ctrl = torch.from_numpy(self.batch.ctrl)
        self.mocap_pos = torch.from_numpy(self.batch.mocap_pos)

    def step(self, substeps: int) -> None:
        try:
            self.batch.step(nstep=substeps)
        except SimulationError as error:
            self.batch.qpos[error.ids] = np.nan

    def reset(self, worlds: Tensor) -> None:
        self.batch.reset(np.flatnonzero(worlds.numpy()), stage=mujoco.mjtStage.mjSTAGE_NONE)
