"""Where the host and a GPU part ways.

On arrays of a simulation's size, a numpy call costs a third of a torch call. So the busiest code is written for either,
and runs on `native` arrays. Both are fast only along a long last axis, so it puts the worlds last.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from rondo_core.tracking import Array


def native(values: Tensor) -> Array:
    """A numpy view on the host, and else the tensor itself. `tensor` is the way back."""
    return values.numpy() if values.is_cpu else values


def tensor(values: Array) -> Tensor:
    return values if isinstance(values, Tensor) else torch.from_numpy(values)


def surely_none(mask: Tensor) -> bool:
    """Whether work on a mask can be skipped. Asking a GPU would mean waiting for it, so there it never is."""
    return mask.is_cpu and not mask.numpy().any()


def overwrite(array: Tensor, mask: Tensor, values: Tensor) -> None:
    """Copy `values` where a mask over the leading axes is set. The host touches nothing else."""
    if array.is_cpu:
        chosen = mask.numpy().nonzero()
        array.numpy()[chosen] = values.numpy()[chosen]
    else:
        array.copy_(torch.where(mask[(..., *[None] * (array.ndim - mask.ndim))], values, array))


def write_known(array: Tensor, index: Any, values: np.ndarray) -> None:
    """`array[index] = values`, but where they are NaN."""
    given = array.new_tensor(values)
    array[index] = torch.where(given.isfinite(), given, array[index])


def uniform(generator: torch.Generator, *shape: int) -> Tensor:
    """From 0 to 1, on the generator's device."""
    return torch.rand(shape, generator=generator, device=generator.device)


def unit(vectors: Array) -> Array:
    """Complex numbers scaled to a length of 1, but for zeros."""
    return vectors * (1 / (abs(vectors) + 1e-20))
