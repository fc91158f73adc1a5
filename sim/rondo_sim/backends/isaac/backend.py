"""The `isaac` backend's state, in MuJoCo's layout, and the scene that steps it."""

import math
from typing import TYPE_CHECKING, Any

import mujoco
import numpy as np
import torch
from torch import Tensor

from rondo_core.errors import RondoError
from rondo_sim.backends import isaac
from rondo_sim.backends.capacity import capacity, shared_contacts
from rondo_sim.backends.isaac.delay import Delay
from rondo_sim.backends.isaac.mjcf import portable
from rondo_sim.backends.isaac.process import ChildLab
from rondo_sim.backends.isaac.worker import Refusal
from rondo_sim.backends.isaac.worker.start import start
from rondo_sim.common.capture import outside

if TYPE_CHECKING:
    from rondo_sim.backends.isaac.worker.lab import Lab


class IsaacBackend:
    def __init__(
        self, spec: mujoco.MjSpec, model: mujoco.MjModel, worlds: int, fields: dict[str, np.ndarray], device: str
    ) -> None:
        if model.nsensor:
            raise RondoError(f"the task reads MuJoCo's sensor {model.sensor(0).name}; use --backend mujoco or warp")
        if model.nhfield:
            raise RondoError("isaac does not simulate terrain; use --backend mujoco or warp, or set terrain to null")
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
        self._lab = _lab(mjcf=mjcf, names=names, worlds=worlds, fields=fields, capacity=room, device=device)

    @outside
    def step(self, substeps: int) -> None:
        self._lab.step(self.qpos, self.qvel, self.mocap_pos, self._delay.pass_through(self.ctrl, substeps))

    @outside
    def reset(self, worlds: Tensor) -> None:
        arrays = self.qpos, self.qvel, self.ctrl, self.mocap_pos, self.history
        for array, default in zip(arrays, self._defaults, strict=True):
            array.copy_(torch.where(worlds.reshape(-1, *[1] * default.ndim), default, array))


def _lab(**scene: Any) -> "Lab | ChildLab":
    if not isaac.is_here():
        return ChildLab(**scene)
    try:
        return start(**scene)
    except Refusal as refusal:
        raise RondoError(f"the isaac backend {refusal}") from None
