"""The `warp` backend: mujoco-warp. On CUDA, tensors stay on the device and a step is one captured graph."""

from collections.abc import Callable, Hashable

import mujoco
import mujoco_warp
import numpy as np
import torch
import warp as wp
from torch import Tensor

import rondo_sim.kernels  # noqa: F401 - It starts Warp quietly.

CONTACTS_PER_BODY = 4
ROWS_PER_CONTACT = 3
DERIVED_FROM_MASS = ("body_subtreemass", "body_invweight0", "dof_invweight0", "actuator_acc0")


class WarpBackend:
    def __init__(self, model: mujoco.MjModel, worlds: int, fields: dict[str, np.ndarray], device: str) -> None:
        self._device = wp.get_device(device)
        self._graphs: dict[Hashable, wp.Graph] = {}
        with wp.ScopedDevice(self._device):
            self._model = mujoco_warp.put_model(model, dict.fromkeys([*fields, *DERIVED_FROM_MASS], worlds))
            for name, values in fields.items():
                getattr(self._model, name).assign(values.astype(np.float32))
            contacts = CONTACTS_PER_BODY * model.nbody
            self._data = mujoco_warp.make_data(model, worlds, nconmax=contacts, njmax=ROWS_PER_CONTACT * contacts)
            mujoco_warp.set_const(self._model, self._data)
            self._resetting = wp.zeros(worlds, dtype=wp.bool)
            wp.synchronize_device()
        self.qpos = wp.to_torch(self._data.qpos)
        self.qvel = wp.to_torch(self._data.qvel)
        self.ctrl = wp.to_torch(self._data.ctrl)
        self.mocap_pos = wp.to_torch(self._data.mocap_pos)
        self.history = wp.to_torch(self._data.history)

    def step(self, substeps: int) -> None:
        def advance() -> None:
            for _ in range(substeps):
                mujoco_warp.step(self._model, self._data)

        self._run(substeps, advance)

    def reset(self, worlds: Tensor) -> None:
        wp.to_torch(self._resetting).copy_(worlds)
        self._run("reset", lambda: mujoco_warp.reset_data(self._model, self._data, self._resetting))

    def _run(self, key: Hashable, kernels: Callable[[], None]) -> None:
        with wp.ScopedDevice(self._device):
            if not self._device.is_cuda:
                kernels()
                return
            # Warp has its own stream, as torch's default one cannot be captured. The waits are on the device.
            ours, theirs = wp.stream_to_torch(self._device), torch.cuda.current_stream(self.qpos.device)
            ours.wait_stream(theirs)
            if key in self._graphs:
                wp.capture_launch(self._graphs[key])
            else:
                kernels()  # This loads the modules; capturing records the work and does not do it again.
                with wp.ScopedCapture() as capture:
                    kernels()
                self._graphs[key] = capture.graph
            theirs.wait_stream(ours)
