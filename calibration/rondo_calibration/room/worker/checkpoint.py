"""A checkpoint of nerfstudio, read without running its code."""

from __future__ import annotations

import pickle
from typing import Any

import numpy as np
import torch

PREFIX = "_model."
"""Of the model's weights among those of a nerfstudio pipeline."""


class Refusal(Exception):
    """Bad input, for the user to read."""


def read_checkpoint(path: str) -> dict[str, Any]:
    if torch.__version__ < "2.6":  # torch compares these as versions.
        raise Refusal(f"torch {torch.__version__} can run code that a checkpoint holds; Rondo needs 2.6 or later")
    # nerfstudio's schedulers keep their rates as numpy scalars, under the name that numpy 1 or 2 gives them.
    scalar = np.float64(0).__reduce__()[0]
    numbers: list[Any] = [(scalar, f"numpy.{core}.multiarray.scalar") for core in ("core", "_core")]
    try:
        with torch.serialization.safe_globals([*numbers, np.dtype, type(np.dtype(float))]):
            checkpoint = torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, OSError):
        raise Refusal(f"{path} is damaged, or holds more than weights, which Rondo will not load") from None
    if not isinstance(checkpoint, dict) or "pipeline" not in checkpoint:
        raise Refusal(f"{path} is not a nerfstudio checkpoint")
    return checkpoint
