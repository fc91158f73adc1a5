"""The two joints that point a humanoid's camera."""

import numpy as np
import torch
from torch import Tensor

from rondo_core.camera import Camera
from rondo_core.robot.legs import Legs

GAZE_SIZE = 2


def neck_joints(legs: Legs, camera: Camera) -> np.ndarray:
    """`[pan and tilt, joint]`"""
    assert camera.neck is not None
    return np.eye(len(legs.names))[[legs.names.index(name) for name in (camera.neck.pan, camera.neck.tilt)]]


def in_the_head(up: Tensor, angles: Tensor) -> Tensor:
    """From the trunk's frame into the head's, given its pan and tilt."""
    x, y, z = up.split(1, -1)
    (cos_pan, cos_tilt), (sin_pan, sin_tilt) = angles.cos().split(1, -1), angles.sin().split(1, -1)
    x, y = cos_pan * x + sin_pan * y, cos_pan * y - sin_pan * x
    return torch.cat([cos_tilt * x + sin_tilt * z, y, cos_tilt * z - sin_tilt * x], -1)
