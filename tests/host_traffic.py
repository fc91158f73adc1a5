"""Finds, on a CPU, what would make a GPU wait for the host or the host for it.

    with as_on_a_gpu():
        env = Environment(scenario, 4, 0, Compute())
        env.step(blue, red)  # What is made on first use may come from the host.
        with no_host_traffic():
            env.step(blue, red)

A tensor stands for one on the GPU if it was given a device, or comes from one that was. Its `is_cpu` is then False,
so code that branches on that takes its CUDA branch, with real values. The `mujoco` backend stands in for `warp`, and
is not watched. Nor is Warp, which on a CPU takes a kernel's arguments through numpy.
"""

import traceback
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._device import _device_constructors
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

UNWATCHED = "backends/batch.py", "warp/_src/context.py"
TO_THE_HOST = {"item", "tolist", "numpy", "cpu", "equal", "allclose", "is_nonzero"}
TO_THE_HOST |= {f"__{name}__" for name in ("array", "bool", "int", "index", "float", "complex", "contains", "format")}
UNKNOWN_SHAPE = {"nonzero", "argwhere", "masked_select", "unique", "unique_consecutive", "bincount"}
CHECKED_ON_THE_HOST = {f"linalg_{name}" for name in ("inv", "solve", "cholesky", "svd", "eigh", "pinv")} | {"inverse"}
FROM_THE_HOST = {"tensor", "as_tensor", "asarray", "new_tensor"}


@contextmanager
def as_on_a_gpu():
    with _Placement():
        yield


@contextmanager
def no_host_traffic():
    """Inside `as_on_a_gpu`. It fails as it ends, with every line that is to blame."""
    found = {}

    def report(what):
        frames = traceback.extract_stack()
        if not any(frame.filename.endswith(UNWATCHED) for frame in frames):
            ours = [each for each in frames if each.filename != __file__ and "site-packages" not in each.filename]
            found.setdefault(f"{Path(ours[-1].filename).name}:{ours[-1].lineno}: {ours[-1].line}", what)

    with _Calls(report), _Operators(report):
        yield
    assert not found, "host traffic:\n" + "\n".join(f"{place}  <- {what}" for place, what in found.items())


def _tensors(*values):
    return [leaf for leaf in tree_leaves(values) if isinstance(leaf, Tensor)]


def _on_host(tensor):
    return getattr(tensor.untyped_storage(), "on_host", False)


def _is_move(func, args, kwargs):
    targets = (*args[1:], *kwargs.values())
    return func is Tensor.to and any(isinstance(each, (str, torch.device, Tensor)) for each in targets)


class _Placement(TorchFunctionMode):
    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if func == Tensor.is_cpu.__get__:
            return _on_host(args[0])
        result, inputs = func(*args, **kwargs), _tensors(args, kwargs)
        if _is_move(func, args, kwargs) or kwargs.get("device") is not None:
            return result.clone() if isinstance(result, Tensor) and _on_host(result) else result
        if func is Tensor.cpu:
            result = result.clone()
        elif not (all(map(_on_host, inputs)) if inputs else func in _device_constructors()):
            return result
        for tensor in _tensors(result):
            tensor.untyped_storage().on_host = True
        return result


class _Calls(TorchFunctionMode):
    def __init__(self, report):
        super().__init__()
        self._report = report

    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        with torch._C.DisableTorchFunction():
            fault = _fault(func, args, kwargs)
        if fault:
            self._report(fault)
        return func(*args, **kwargs)


def _fault(func, args, kwargs):
    name, inputs = getattr(func, "__name__", ""), _tensors(args, kwargs)
    if name in FROM_THE_HOST and not isinstance(args[name == "new_tensor"], Tensor):
        return "a tensor is built from the host's data"
    if func in _device_constructors() and not inputs and kwargs.get("device") is None:
        return "a tensor is made without a device"
    if any(_on_host(each) and (each.ndim or _is_move(func, args, kwargs)) for each in inputs):
        return "it uses a tensor that is on the host"
    if all(map(_on_host, inputs)):  # Such as an optimiser's count of steps.
        return None
    if name in TO_THE_HOST:
        return f"{name} copies to the host"
    if name in UNKNOWN_SHAPE or (name == "where" and len(args) + len(kwargs) == 1):
        return f"the shape of {name} depends on values"
    if name == "repeat_interleave" and len(inputs) == min(len(args) + ("repeats" in kwargs), 2):
        return None if "output_size" in kwargs else "repeat_interleave has no output_size"
    if name in CHECKED_ON_THE_HOST or (name == "normal" and len(inputs) == 2):
        return f"{name} checks its values on the host"
    if name in ("__getitem__", "__setitem__"):
        return _index_fault(args[1] if isinstance(args[1], tuple) else args[1:2], *args[2:])
    return None


def _index_fault(indices, value=None):
    if any(isinstance(index, (list, tuple, range, np.ndarray)) for index in indices):
        return "the index is the host's data"
    tensors, number = _tensors(indices), isinstance(value, (int, float, complex))
    if any(index.dtype == torch.bool for index in tensors):
        return None if number and len(tensors) == 1 else "it indexes with a mask"  # The first is a masked_fill.
    if any(not index.ndim for index in tensors):
        return "an index with no axes is read on the host"
    return "a number is sent to be scattered" if tensors and number else None


class _Operators(TorchDispatchMode):
    """For what has no Python call of its own, such as `from_numpy` or a tensor given as a size."""

    def __init__(self, report):
        super().__init__()
        self._report = report

    @classmethod
    def _should_skip_dynamo(cls):
        return False  # Or torch would spend seconds on importing its compiler.

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        with torch._C.DisableTorchFunction():
            if func is torch.ops.aten.lift_fresh.default and args[0].ndim:
                self._report("a tensor is built from the host's data")
            elif torch.Tag.data_dependent_output in func.tags and not _on_host(args[0]):
                self._report(f"{func} copies to the host")
            return func(*args, **(kwargs or {}))
