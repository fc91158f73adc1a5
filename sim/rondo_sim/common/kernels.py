"""Warp, as Rondo's own kernels use it: quiet, and in step with torch."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
import warp as wp
from torch import Tensor

from rondo_sim.common.cores import cores

THREAD_NANOSECONDS = 150_000
"""A thread is woken only for about this much work."""
MOST_VIEWS = 256


def _start_warp() -> None:
    wp.config.log_level = wp.LOG_WARNING  # Its greeting would land in `--json` output.
    wp.config.enable_backward = False
    errors = os.dup(2)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)  # Its C library tells every user without a GPU so. A real failure is raised.
        try:
            wp.init()
        finally:
            os.dup2(errors, 2)
            os.close(errors)


_start_warp()


def launch(kernel: Any, dim: int | tuple[int, ...], device: torch.device, *arguments: Any) -> None:
    """Contiguous tensors may stand for arrays. On CUDA it runs on torch's stream, so neither waits for the other."""
    wp.launch(kernel, dim, arguments, device=str(device), stream=_current_stream(device))


def _current_stream(device: torch.device) -> wp.Stream | None:
    return _from_torch(torch.cuda.current_stream(device)) if device.type == "cuda" else None


_from_torch = cache(wp.stream_from_torch)


class Kernel:
    """One that is launched again and again over one axis, which on a CPU the cores share out.

    Its first argument is the index of thread 0, and tensors may stand for arrays, complex ones for those of `vec2`.
    Only the arguments that have changed are packed again, which is most of a launch's cost.
    """

    def __init__(self, kernel: Any, threads: int, device: torch.device, nanoseconds: float) -> None:
        """A thread takes about `nanoseconds` on a core."""
        self._kernel, self._device = kernel, device
        most = min(cores(), threads) if device.type == "cpu" else 1
        parts = max(1, min(most, int(threads * nanoseconds / THREAD_NANOSECONDS)))
        self._spans = list(pairwise(threads * part // parts for part in range(parts + 1))) if threads else []
        self._launches: list[wp.Launch] = []
        self._last: list[Any] = []
        self._views: dict[Any, Any] = {}

    def __call__(self, *arguments: Any) -> None:
        if not self._spans:
            return
        packed = [self._packed(value, index) for index, value in enumerate(arguments, 1)]
        if not self._launches:
            self._launches = [
                wp.launch(self._kernel, last - first, [first, *packed], device=str(self._device), record_cmd=True)
                for first, last in self._spans
            ]
        for index, (old, new) in enumerate(zip(self._last, packed, strict=False), 1):
            if old is not new and (not isinstance(new, int | float) or old != new):
                for each in self._launches:
                    each.set_param_at_index(index, new)
        self._last = packed
        own, *others = self._launches
        running = [_threads(os.getpid()).submit(each.launch) for each in others]
        own.launch(_current_stream(self._device))
        for thread in running:
            thread.result()

    def _packed(self, value: Any, index: int) -> Any:
        if not isinstance(value, Tensor):
            return value
        key = index, value.data_ptr(), value.shape, value.stride()
        if key not in self._views:  # The allocator hands out the same few addresses again and again.
            if len(self._views) > MOST_VIEWS:
                self._views.clear()
            real, dtype = (
                torch.view_as_real(value) if value.is_complex() else value,
                self._kernel.adj.args[index].type.dtype,
            )
            real = real if real.numel() else real.new_empty(real.shape)  # numpy gives an empty one strides of 0.
            self._views[key] = wp.from_torch(real, dtype=dtype, return_ctype=True)
            self._views[key]._ref = None  # Or the tensor would never be freed, and no address would come again.
        return self._views[key]


@cache
def _threads(process: int) -> ThreadPoolExecutor:
    """Warp's CPU kernels run on the calling thread, without the GIL. A forked process needs threads of its own."""
    return ThreadPoolExecutor(cores())


@wp.func
def turned(vector: wp.vec2, heading: wp.vec2) -> wp.vec2:
    """From the frame whose x is the unit vector `heading`."""
    return wp.vec2(vector[0] * heading[0] - vector[1] * heading[1], vector[0] * heading[1] + vector[1] * heading[0])


@wp.func
def unturned(vector: wp.vec2, heading: wp.vec2) -> wp.vec2:
    """Into that frame."""
    return wp.vec2(wp.dot(vector, heading), vector[1] * heading[0] - vector[0] * heading[1])
