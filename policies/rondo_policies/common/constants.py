"""Fixed numbers as tensors, sent to each device once: a copy from the host would stall a GPU in every step."""

from functools import cache

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor


def constant(values: ArrayLike, like: Tensor) -> Tensor:
    """`like.new_tensor(values)`, shared among its users. Do not write to it."""
    array = np.asarray(values, np.float64)
    if torch.compiler.is_exporting():  # What the exporter makes holds no values, and must not be kept.
        return like.new_tensor(array)
    return _kept(array.tobytes(), array.shape, like.dtype, like.device)


@cache
@torch.inference_mode(False)  # A rollout asks first, and an update then needs it for a gradient.
def _kept(values: bytes, shape: tuple[int, ...], dtype: torch.dtype, device: torch.device) -> Tensor:
    return torch.tensor(np.frombuffer(values).reshape(shape), dtype=dtype, device=device)
