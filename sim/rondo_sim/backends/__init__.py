"""Physics backends. A backend only steps, reads and resets many worlds of one model.

This module imports what is heavy only when it is called, so that a command reaches Isaac Lab's interpreter at once.
"""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Protocol

from rondo_core.errors import RondoError
from rondo_core.settings import suggest
from rondo_sim.backends import isaac

if TYPE_CHECKING:
    import mujoco
    import numpy as np
    from torch import Tensor

BACKENDS = ("mujoco", "planar", "warp", "isaac")


class Backend(Protocol):
    """The tensors are live views, `[world, ...]`, of MuJoCo's fields: write to them in place."""

    qpos: Tensor
    qvel: Tensor
    ctrl: Tensor
    mocap_pos: Tensor
    history: Tensor
    sensordata: Tensor
    """As of the start of the last physics step, and zeros after a reset."""

    def step(self, substeps: int) -> None:
        """Advance every world. One that fails is left with a state that is not finite."""

    def reset(self, worlds: Tensor) -> None:
        """Return the worlds of a boolean mask to the model's defaults."""


@dataclass(frozen=True)
class Compute:
    """Which backend runs, and on which device it and the networks do."""

    backend: str = "mujoco"
    device: str = "cpu"
    asked: bool = field(default=True, compare=False)
    """Whether the user named the backend. If not, a recipe may."""

    @staticmethod
    def choose(backend: str | None = None, device: str | None = None) -> Compute:
        """Fill in what is not given with the faster choice: warp on a CUDA device, else mujoco."""
        import torch

        if backend is not None and backend not in BACKENDS:
            raise RondoError(f"--backend: there is no backend '{backend}'; {suggest(backend, BACKENDS)}")
        if backend == "warp" and not find_spec("mujoco_warp"):
            raise RondoError("--backend: warp is not installed; `pip install mujoco-warp`, or use --backend mujoco")
        if backend == "isaac" and not isaac.is_here():
            isaac.python()
        gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
        if device is None:
            device = gpus[0] if gpus and backend != "mujoco" else "cpu"
        device = "cuda:0" if device == "cuda" else device
        if device not in ("cpu", *gpus):
            raise RondoError(
                f"--device: this machine has no '{device}', only {', '.join(['cpu', *gpus])}; {_way_to_a_gpu()}"
            )
        if backend == "mujoco" and device != "cpu":
            raise RondoError(f"the mujoco backend runs on the cpu; use --backend warp for {device}")
        chosen = backend or ("mujoco" if device == "cpu" else "warp")
        if chosen == "warp" and isaac.is_here():
            raise RondoError("warp needs a newer MuJoCo than Isaac Lab's Python has; here, use the backend isaac")
        return Compute(chosen, device, asked=backend is not None)

    def start(self, spec: mujoco.MjSpec, model: mujoco.MjModel, worlds: int, fields: dict[str, np.ndarray]) -> Backend:
        """`spec` compiles to `model`. `fields` gives some of its arrays a value for each world, `[world, ...]`."""
        if self.backend == "isaac":
            from rondo_sim.backends.isaac.backend import IsaacBackend

            return IsaacBackend(spec, model, worlds, fields, self.device)
        if self.backend == "planar":
            from rondo_sim.backends.planar.backend import PlanarBackend

            observer = Compute("mujoco" if self.device == "cpu" else "warp", self.device)
            return PlanarBackend(model, worlds, fields, self.device, partial(observer.start, spec, model, worlds))
        if self.backend == "warp":
            from rondo_sim.backends.warp import WarpBackend

            return WarpBackend(model, worlds, fields, self.device)
        if not find_spec("mujoco.batch"):
            from rondo_sim.backends.isaac.serial import SerialBackend

            return SerialBackend(model, worlds, fields)
        from rondo_sim.backends.batch import BatchBackend

        return BatchBackend(model, worlds, fields)


def _way_to_a_gpu() -> str:
    import torch

    if torch.version.cuda is None:
        return "this torch has no CUDA: for a GPU, install a CUDA build of torch, as pip does on Linux"
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return f"CUDA_VISIBLE_DEVICES='{visible}' hides any others, so unset it, or ask the scheduler for more GPUs"
    return f"a GPU must be NVIDIA's, be listed by `nvidia-smi`, and have a driver for CUDA {torch.version.cuda}"
