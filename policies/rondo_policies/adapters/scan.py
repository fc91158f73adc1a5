"""What the networks see of a lidar's scan."""

from dataclasses import dataclass

from torch import Tensor

from rondo_core.lidar import SCAN
from rondo_core.readings import Readings
from rondo_core.robot.drive import length

NEAREST = 0.05
"""In metres."""


def nearness(distance: Tensor, reach: float) -> Tensor:
    """A logarithm, so that a centimetre counts for more close by; and 0 from `reach` on."""
    return (reach / distance.clamp(NEAREST, reach)).log() / 2


@dataclass(frozen=True)
class ScanFeatures:
    """Each sector's `nearness`."""

    reach: float

    def __call__(self, readings: Readings) -> Tensor:
        scan = readings[SCAN]
        return (nearness(length(scan[..., :2]), self.reach) * scan[..., 2:])[..., 0]
