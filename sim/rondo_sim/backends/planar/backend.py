"""The state of the planar worlds, in MuJoCo's layout."""

import logging
from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np
import torch
import warp as wp
from torch import Tensor

from rondo_core.errors import RondoError
from rondo_sim.backends.planar.reduction import MEND, Reduction
from rondo_sim.backends.planar.step import step
from rondo_sim.backends.planar.tables import Body, Contact, Motion, Motor, Shape, Support, Traction
from rondo_sim.common.arrays import overwrite
from rondo_sim.common.kernels import Kernel

CONTACTS_EACH, SPARE_CONTACTS = 16, 32
"""There is room for so many for each shape that moves, and for so many more."""
STATE = "qpos", "qvel", "ctrl", "mocap_pos"

log = logging.getLogger(__name__)


class PlanarBackend:
    """If the model has sensors, a MuJoCo backend takes one step from the same state to work them out."""

    def __init__(
        self,
        model: mujoco.MjModel,
        worlds: int,
        fields: dict[str, np.ndarray],
        device: str,
        observer: Callable[[dict[str, np.ndarray]], Any],
    ) -> None:
        """`observer` starts that backend, given its fields."""
        reduction = Reduction(model, worlds, fields)
        tables = bodies, _, supports, motors = [reduction.table(kind) for kind in (Body, Shape, Support, Motor)]
        ring = 2 ** int(np.log2(motors["lag"].max(initial=0) + 1) + 1)
        mocap = model.body_pos[model.body_mocapid >= 0]
        defaults = model.qpos0, np.zeros(model.nv), np.zeros(model.nu), mocap, np.zeros((model.nu, ring))
        self._defaults = [
            torch.tensor(each, dtype=torch.float32, device=device).expand(worlds, *each.shape) for each in defaults
        ]
        self._state = [each.clone(memory_format=torch.contiguous_format) for each in self._defaults]
        self.qpos, self.qvel, self.ctrl, self.mocap_pos, sent = self._state
        self.history = self.qpos.new_zeros(worlds, 0)
        self._observer = observer(fields | {"actuator_delay": np.zeros((worlds, model.nu))}) if model.nsensor else None
        self.sensordata = self._observer.sensordata if self._observer else self.history

        sorted_bodies, moving_shapes = bodies.shape[1] - 1, bodies["shapes"][0, reduction.moving - 1, 1]
        room = {
            Motion: bodies.shape[1],
            Traction: supports.shape[1],
            Contact: CONTACTS_EACH * moving_shapes + SPARE_CONTACTS,
        }
        self._overflowed, self._warned = torch.zeros(1, dtype=torch.int32, device=device), False
        self._idle = {model.actuator(index).name: index for index in reduction.idle}
        self._arguments = (
            model.opt.timestep,
            -model.opt.gravity[2],
            reduction.moving,
            wp.array(reduction.slopes, dtype=wp.vec3, device=device),
            *(
                wp.array(table, dtype=kind, device=device)
                for table, kind in zip(tables, (Body, Shape, Support, Motor), strict=True)
            ),
            *(wp.zeros((worlds, int(rows)), dtype=kind, device=device) for kind, rows in room.items()),
            torch.arange(sorted_bodies, dtype=torch.int32, device=device).repeat(worlds, 1),
            self.qpos.new_zeros(worlds, sorted_bodies),
            sent,
            torch.zeros(worlds, dtype=torch.int32, device=device),
            self._overflowed,
            *self._state[:-1],
        )
        self._step = Kernel(step, worlds, self.qpos.device, nanoseconds=400 * reduction.moving)

    def step(self, substeps: int) -> None:
        self._step(substeps, *self._arguments)
        if self.qpos.is_cpu:  # A GPU is never waited for.
            self._check()
        if observer := self._observer:
            for name in STATE:
                getattr(observer, name).copy_(getattr(self, name))
            observer.step(1)

    def reset(self, worlds: Tensor) -> None:
        for values, defaults in zip(self._state, self._defaults, strict=True):
            overwrite(values, worlds, defaults)
        if self._observer:
            self._observer.reset(worlds)

    def _check(self) -> None:
        for name in (name for name, index in self._idle.items() if self.ctrl[:, index].any()):
            raise RondoError(f"the actuator '{name}' is told to move, and {MEND}")
        if not self._warned and self._overflowed.item():
            self._warned = True
            log.warning("A world had no room for its contacts, and counts as diverged; use fewer collision geoms.")
