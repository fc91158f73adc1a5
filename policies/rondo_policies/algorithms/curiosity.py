"""An auxiliary loss for a head: the information that a glance would gain.

What a glance adds to the game's return is lost among all else that moves it. So each landmark counts by how wrong the
memory is about it, and the gradient passes through a soft field of view. Nothing says what to look at, or when.
"""

import math

import torch
from torch import Tensor

from rondo_core.camera import Camera
from rondo_core.lens import FROM_OPTICAL
from rondo_policies.perception.landmarks import ENDS

EDGE = 0.7
"""The soft field of view ends at this share of the real one, which leaves room for a head that lags."""
HALO, HALO_WIDTH = 0.4, 0.8
"""So much of a gain fades only over this many radians, so that a head which is far off still has a gradient."""
HORIZON = 0.1
"""The arena's ends are told by the room, which comes into view over this many radians."""


class Curiosity:
    def __init__(self, camera: Camera) -> None:
        rays = camera.lens.resized(*camera.size).rays() @ FROM_OPTICAL.T
        self._pitch, self._half = camera.pitch, math.asin(abs(rays[..., 2]).max())

    def gain(self, head: Tensor, sight_lines: Tensor, errors: Tensor) -> Tensor:
        """For a pan and a tilt `[..., 2]`, given the memory's `errors` `[..., landmark]`.

        `sight_lines` `[..., landmark, 3]` are unit vectors in the trunk's frame. Those of the ends point straight up.
        """
        pan, tilt = head[..., :1], head[..., 1:] - self._pitch
        view = torch.cat([tilt.cos() * pan.cos(), tilt.cos() * pan.sin(), tilt.sin()], -1)
        up, things = (view[..., None, :] * sight_lines).sum(-1).tensor_split([ENDS], -1)
        squares = 2 * (1 - things)
        in_view = (1 - HALO) / (1 + (squares / (EDGE * self._half) ** 2) ** 2) + HALO / (1 + squares / HALO_WIDTH**2)
        return (errors * torch.cat([((up + self._half) / HORIZON).sigmoid(), in_view], -1)).sum(-1)
