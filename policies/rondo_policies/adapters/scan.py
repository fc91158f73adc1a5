"""What the networks see of a lidar's scan."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from rondo_core.lidar import SCAN
from rondo_core.readings import Readings
from rondo_core.robot.drive import length
from rondo_policies.common.constants import constant

NEAREST = 0.05
"""In metres."""


def nearness(distance: Tensor, reach: float) -> Tensor:
    """A logarithm, so that a centimetre counts for more close by; and 0 from `reach` on."""
    return (reach / distance.clamp(NEAREST, reach)).log() / 2


def from_the_axis(axis: Tensor, *rings: Tensor) -> list[Tensor]:
    """Each of `rings` `[robot, sector]`, resampled so that its first sector is centred on the unit vector `axis`."""
    sectors = rings[0].shape[1]
    angles = np.arange(sectors) * math.tau / sectors
    directions = constant(np.stack([np.cos(angles), np.sin(angles)], 1), axis)
    nearest = (axis @ directions.T).argmax(1)
    x, y = directions[nearest].split(1, 1)
    beyond = (x * axis[:, 1:] - y * axis[:, :1]).asin() * (sectors / math.tau)
    first = nearest[:, None] + (beyond >= 0).long() + (sectors - 1)
    index, share = first + torch.arange(sectors + 1, device=axis.device), beyond + (beyond < 0).to(axis.dtype)
    turned = (ring.repeat(1, 3).gather(1, index) for ring in rings)
    return [torch.lerp(each[:, :-1], each[:, 1:], share) for each in turned]


@dataclass(frozen=True)
class ScanFeatures:
    """Each sector's `nearness`."""

    reach: float

    def __call__(self, readings: Readings) -> Tensor:
        scan = readings[SCAN]
        return (nearness(length(scan[..., :2]), self.reach) * scan[..., 2:])[..., 0]
