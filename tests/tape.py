"""A stand-in for CUDA graphs on a CPU: torch's operations and Warp's launches, played again on the same memory.

No Python of the work runs in a replay, and no tensor is looked up anew, so whatever a graph would miss, this misses.
"""

from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

import torch
import warp as wp
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from rondo_sim.common.capture import Recording
from rondo_sim.common.kernels import Kernel


class Tape(Recording):
    def interrupt(self, call):
        self._as_one_part(call)

    def replay(self):
        with torch._C.DisableTorchFunction():
            super().replay()

    @contextmanager
    def _recorded(self):
        self.paused, kernel, launch = False, Kernel.__call__, wp.launch
        with (
            patch.object(Kernel, "__call__", lambda *args: self._as_one_part(partial(kernel, *args))),
            patch.object(wp, "launch", lambda *args, **kwargs: self._as_one_part(partial(launch, *args, **kwargs))),
            _Operations(self),
        ):
            yield

    def _as_one_part(self, call):
        if self.paused:
            return call()
        self.parts.append(call)
        self.paused = True
        try:
            return call()
        finally:
            self.paused = False


class _Operations(TorchDispatchMode):
    def __init__(self, tape):
        super().__init__()
        self._tape = tape

    @classmethod
    def _should_skip_dynamo(cls):
        return False

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        if self._tape.paused:
            return func(*args, **(kwargs or {}))
        with torch._C.DisableTorchFunction():
            # Aliases, whose shapes no later operation changes, and which hold no gradients.
            held, named = tree_map_only(Tensor, Tensor.detach, (args, kwargs or {}))
            result = func(*args, **(kwargs or {}))
            inputs = {_memory(each) for each in tree_leaves((held, named)) if isinstance(each, Tensor)}
            outputs = {
                index: each.detach()
                for index, each in enumerate(tree_leaves(result))
                if isinstance(each, Tensor) and _memory(each) not in inputs
            }
        if outputs or (func._schema.is_mutable and torch.Tag.inplace_view not in func.tags):
            self._tape.parts.append(partial(_again, func, held, named, outputs))
        return result


def _memory(tensor):
    return tensor.untyped_storage().data_ptr()


@torch.inference_mode()
def _again(func, args, kwargs, outputs):
    results = tree_leaves(func(*args, **kwargs))
    for index, output in outputs.items():
        output.copy_(results[index])
