"""Which way is up, from a gyro and an accelerometer."""

import torch
from torch import Tensor

from rondo_core.robot.drive import length
from rondo_sim.sensors.proprioception import GRAVITY

TRUST_SECONDS = 1.0
"""The gyro is believed for about this long. Over longer, the trunk's own accelerations cancel, and gravity is left."""


def upwards(up: Tensor, gyro: Tensor, accelerometer: Tensor, period: float) -> Tensor:
    """A complementary filter's unit vector `[robot, 3]` in the trunk's frame, a step later. Zeros know nothing yet."""
    up = up + torch.linalg.cross(up, gyro * period)
    up = torch.lerp(up, accelerometer / GRAVITY, period / TRUST_SECONDS)
    return up / length(up).clamp(min=1e-6)
