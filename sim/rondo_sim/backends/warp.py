"""The `warp` backend: mujoco-warp. Tensors stay on their device, and a step is one captured graph."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

import mujoco
import mujoco_warp
import numpy as np
import torch
import warp as wp
from mujoco_warp import OverflowType
from torch import Tensor

import rondo_sim.kernels  # noqa: F401 - It starts Warp quietly.
from rondo_sim.backends.capacity import capacity

DERIVED_FROM_MASS = ("body_subtreemass", "body_invweight0", "dof_invweight0", "actuator_acc0")
DERIVED_FROM_SIZE = ("geom_rbound", "geom_aabb")
"""If the worlds shared these, all would get the last one's."""
OUT_OF_ROOM = OverflowType.NEFC | OverflowType.NJMAX_NNZ | OverflowType.BROADPHASE | OverflowType.NARROWPHASE
FAILED = int(OUT_OF_ROOM | OverflowType.CCD | OverflowType.BADQACC)


class WarpBackend:
    def __init__(self, model: mujoco.MjModel, worlds: int, fields: dict[str, np.ndarray], device: str) -> None:
        self._device = wp.get_device(device)
        self._graphs: dict[Hashable, wp.Graph] = {}
        with wp.ScopedDevice(self._device):
            own = [*fields, *DERIVED_FROM_MASS, *(DERIVED_FROM_SIZE if "geom_size" in fields else ())]
            self._model = mujoco_warp.put_model(model, dict.fromkeys(own, worlds))
            self._model.opt.warn_overflow = 0  # Its kernels would print into `--json` output.
            for name, values in fields.items():
                getattr(self._model, name).assign(values.astype(np.float32))
            self._data = mujoco_warp.make_data(model, worlds, **capacity(model))
            mujoco_warp.set_const(self._model, self._data)
            self._resetting = wp.zeros(worlds, dtype=wp.bool)
            wp.synchronize_device()
        self.qpos = wp.to_torch(self._data.qpos)
        self.qvel = wp.to_torch(self._data.qvel)
        self.ctrl = wp.to_torch(self._data.ctrl)
        self.mocap_pos = wp.to_torch(self._data.mocap_pos)
        self.history = wp.to_torch(self._data.history)
        self._overflow = wp.to_torch(self._data.overflow)

    def step(self, substeps: int) -> None:
        def advance() -> None:
            for _ in range(substeps):
                mujoco_warp.step(self._model, self._data)

        self._run(substeps, advance)
        self.qpos.masked_fill_((self._overflow & FAILED != 0)[:, None], torch.nan)

    def reset(self, worlds: Tensor) -> None:
        wp.to_torch(self._resetting).copy_(worlds)
        self._run("reset", lambda: mujoco_warp.reset_data(self._model, self._data, self._resetting))

    def _run(self, key: Hashable, kernels: Callable[[], None]) -> None:
        with wp.ScopedDevice(self._device), self._in_turn_with_torch():
            if key in self._graphs:
                wp.capture_launch(self._graphs[key])
            else:
                kernels()  # This loads the modules; capturing records the work and does not do it again.
                with wp.ScopedCapture() as capture:
                    kernels()
                self._graphs[key] = capture.graph

    @contextmanager
    def _in_turn_with_torch(self) -> Iterator[None]:
        """Warp has its own stream, as torch's default one cannot be captured. The waits are on the device."""
        if not self._device.is_cuda:
            yield
            return
        ours, theirs = wp.stream_to_torch(self._device), torch.cuda.current_stream(self.qpos.device)
        ours.wait_stream(theirs)
        yield
        theirs.wait_stream(ours)
