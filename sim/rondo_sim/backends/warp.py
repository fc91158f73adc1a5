"""The `warp` backend: mujoco-warp. Tensors stay on their device, and a step is one captured graph."""

import dataclasses
import logging
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

import mujoco
import mujoco_warp
import numpy as np
import torch
import warp as wp
from mujoco_warp import OverflowType
from torch import Tensor

import rondo_sim.common.kernels  # noqa: F401 - It starts Warp quietly.
from rondo_sim.backends.capacity import capacity, shared_contacts
from rondo_sim.common.capture import outside

DERIVED_FROM_MASS = ("body_subtreemass", "body_invweight0", "dof_invweight0", "actuator_acc0")
DERIVED_FROM_SIZE = ("geom_rbound", "geom_aabb")
"""If the worlds shared these, all would get the last one's."""
OUT_OF_CONTACTS = int(OverflowType.BROADPHASE | OverflowType.NARROWPHASE | OverflowType.CCD)
"""All worlds share these buffers, so any of them may have lost contacts, and mujoco-warp flags every one."""
OUT_OF_ROWS = int(OverflowType.NEFC | OverflowType.NJMAX_NNZ)
"""Each world has its own."""
FAILED = OUT_OF_CONTACTS | OUT_OF_ROWS | int(OverflowType.BADQACC)
STATE = ("time", "qpos", "qvel", "act", "history", "qacc_warmstart", "ctrl", "mocap_pos", "mocap_quat")
MOST_DOUBLINGS = 6

log = logging.getLogger(__name__)


class WarpBackend:
    """The buffer of contacts doubles when it overflows, and on a CPU that step is taken again.

    A step on CUDA never waits for the device, so there the host hears of it later, and the flagged worlds fail once.
    """

    def __init__(self, model: mujoco.MjModel, worlds: int, fields: dict[str, np.ndarray], device: str) -> None:
        self._device = wp.get_device(device)
        self._host_model, self._worlds = model, worlds
        self._geom_places = fields.get("geom_pos")
        self._retries = not self._device.is_cuda
        self._doublings = 0
        self._warned: set[str] = set()
        self._graphs: dict[Hashable, wp.Graph] = {}
        with wp.ScopedDevice(self._device):
            own = [*fields, *DERIVED_FROM_MASS, *(DERIVED_FROM_SIZE if "geom_size" in fields else ())]
            self._model = mujoco_warp.put_model(model, dict.fromkeys(own, worlds))
            self._model.opt.warn_overflow = 0  # Its kernels would print into `--json` output; `step` warns instead.
            for name, values in fields.items():
                getattr(self._model, name).assign(values.astype(np.float32))
            self._data = self._make_data()
            mujoco_warp.set_const(self._model, self._data)
            self._resetting = wp.zeros(worlds, dtype=wp.bool)
            wp.synchronize_device()
        self.qpos = wp.to_torch(self._data.qpos)
        self.qvel = wp.to_torch(self._data.qvel)
        self.ctrl = wp.to_torch(self._data.ctrl)
        self.mocap_pos = wp.to_torch(self._data.mocap_pos)
        self.history = wp.to_torch(self._data.history)
        self.sensordata = wp.to_torch(self._data.sensordata)
        self._overflow = wp.to_torch(self._data.overflow)

        self._overflowed = torch.zeros(2, dtype=torch.bool, device=self.qpos.device)
        """Whether any world has run out of contacts, and of rows."""
        self._heard = torch.zeros(2, dtype=torch.bool, pin_memory=self._device.is_cuda)
        """The same, as far as it has reached the host."""

    @outside
    def step(self, substeps: int) -> None:
        state = [wp.to_torch(getattr(self._data, name)) for name in STATE] if self._retries else []
        before = [values.clone() for values in state]
        self._advance(substeps)
        while self._retries and self._make_room():
            for values, earlier in zip(state, before, strict=True):
                values.copy_(earlier)
            self._advance(substeps)
        self.qpos.masked_fill_((self._overflow & FAILED != 0)[:, None], torch.nan)
        out_of_contacts, out_of_rows = self._heard.tolist()
        if out_of_contacts:
            self._warn("contacts, and all worlds were reset")
            self._make_room()
        if out_of_rows:
            self._warn(f"constraints in a world, of which it holds {self._data.njmax:,}, and that world was reset")

    @outside
    def reset(self, worlds: Tensor) -> None:
        wp.to_torch(self._resetting).copy_(worlds)
        self._run("reset", lambda: mujoco_warp.reset_data(self._model, self._data, self._resetting))

    def _advance(self, substeps: int) -> None:
        def kernels() -> None:
            for _ in range(substeps):
                mujoco_warp.step(self._model, self._data)

        self._overflow.zero_()
        self._run(substeps, kernels)
        self._overflowed |= torch.stack([(self._overflow & flags).any() for flags in (OUT_OF_CONTACTS, OUT_OF_ROWS)])
        self._heard.copy_(self._overflowed, non_blocking=True)

    def _make_data(self) -> mujoco_warp.Data:
        model, worlds = self._host_model, self._worlds
        contacts = shared_contacts(model, worlds) * 2**self._doublings
        data = mujoco_warp.make_data(model, worlds, **capacity(model), naconmax=contacts)
        if self._geom_places is not None:  # It places what is fixed to the world only once, and as the model has it.
            rest = mujoco.MjData(model)
            mujoco.mj_kinematics(model, rest)
            shifts = rest.xmat[model.geom_bodyid].reshape(-1, 3, 3) @ (self._geom_places - model.geom_pos)[..., None]
            data.geom_xpos.assign((rest.geom_xpos + shifts[..., 0]).astype(np.float32))
        return data

    def _make_room(self) -> bool:
        """Whether more was needed, and was made. The arrays of the state stay, since tensors are views of them."""
        if not self._heard[0] or self._doublings == MOST_DOUBLINGS:
            return False
        self._doublings += 1
        self._overflowed.zero_()
        with wp.ScopedDevice(self._device):
            kept = {name: getattr(self._data, name) for name in (*STATE, "sensordata", "overflow")}
            wp.synchronize_device()
            self._graphs.clear()
            self._data = dataclasses.replace(self._make_data(), **kept)
        self._heard.zero_()
        return True

    def _warn(self, shortage: str) -> None:
        if shortage not in self._warned:
            self._warned.add(shortage)
            log.warning("The warp backend ran out of room for %s.", shortage)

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
