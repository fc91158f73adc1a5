"""Rondo's end of the `isaac` backend."""

import math

import mujoco
import numpy as np
import torch
from torch import Tensor

from rondo_core.errors import RondoError
from rondo_sim.backends.capacity import capacity, shared_contacts
from rondo_sim.backends.isaac.delay import Delay
from rondo_sim.backends.isaac.mjcf import portable
from rondo_sim.backends.isaac.process import Worker


class IsaacBackend:
    def __init__(
        self, spec: mujoco.MjSpec, model: mujoco.MjModel, worlds: int, fields: dict[str, np.ndarray], device: str
    ) -> None:
        if model.nsensor:
            raise RondoError(f"the task reads MuJoCo's sensor {model.sensor(0).name}; use --backend mujoco or warp")
        fields = {"actuator_delay": np.tile(model.actuator_delay, (worlds, 1))} | fields
        self._delay = Delay(model, fields.pop("actuator_delay"), device)
        data = mujoco.MjData(model)
        self._defaults = [
            torch.tensor(values, dtype=torch.float32, device=device)
            for values in (data.qpos, data.qvel, data.ctrl, data.mocap_pos, np.zeros(model.nhistory))
        ]
        self.qpos, self.qvel, self.ctrl, self.mocap_pos = (torch.stack(worlds * [each]) for each in self._defaults[:4])
        self.history, self.sensordata = self._delay.history, self.qpos[:, :0]
        mjcf, names = portable(spec)
        room = capacity(model) | {"nconmax": math.ceil(shared_contacts(model, worlds) / worlds)}
        self._worker = Worker()
        self._worker.ask(mjcf=mjcf, names=names, worlds=worlds, fields=fields, capacity=room, device=device)

    def step(self, substeps: int) -> None:
        controls = self._delay.pass_through(self.ctrl, substeps)
        sent = [each.cpu().numpy() for each in (self.qpos, self.qvel, self.mocap_pos, controls)]
        qpos, qvel = self._worker.ask(sent=sent)
        self.qpos.copy_(torch.from_numpy(qpos))
        self.qvel.copy_(torch.from_numpy(qvel))

    def reset(self, worlds: Tensor) -> None:
        arrays = self.qpos, self.qvel, self.ctrl, self.mocap_pos, self.history
        for array, default in zip(arrays, self._defaults, strict=True):
            array[worlds] = default
