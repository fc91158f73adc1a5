"""How a simulated detector errs: about as a trained encoder does."""

import math

import torch
from torch import Tensor

RAY_ERROR, RANGE_ERROR, PLACE_ERROR, HEADING_ERROR = 0.012, 0.08, 0.07, 0.09
"""Deviations: in radians, as a share of the range, as a share of half the arena's length, and in radians."""
ERROR_SECONDS = 0.3
"""An error lasts about this long."""
MISSES = 0.04
SMALLEST = 1.0, 2.5
"""From never seeing a thing to always, in pixels across."""
LOWEST = -0.25, 0.0
"""From having no idea of its place to having one, as the top of the picture rises to the horizon."""


def drifted(errors: Tensor, seconds: float, lasting: float = ERROR_SECONDS) -> Tensor:
    """Standard normal errors, so much later."""
    left = math.exp(-seconds / lasting)
    return left * errors + math.sqrt(1 - left**2) * torch.randn_like(errors)


def ramp(values: Tensor, low: float, high: float) -> Tensor:
    return ((values - low) / (high - low)).clamp(0, 1)


def direction(angle: Tensor) -> Tensor:
    return torch.cat([angle.cos(), angle.sin()], -1)
