"""What the networks see of a lidar's scan."""

from dataclasses import dataclass

from torch import Tensor

from rondo_core.lidar import SCAN
from rondo_core.readings import Readings
from rondo_core.robot.drive import length

NEAREST = 0.05
"""In metres."""


@dataclass(frozen=True)
class ScanFeatures:
    """Each sector's nearness. It is a logarithm, so a centimetre counts for more close by; and 0 from `reach` on."""

    reach: float

    def __call__(self, readings: Readings) -> Tensor:
        scan = readings[SCAN]
        distance = length(scan[..., :2]).clamp(NEAREST, self.reach)
        return ((self.reach / distance).log() * scan[..., 2:] / 2)[..., 0]
