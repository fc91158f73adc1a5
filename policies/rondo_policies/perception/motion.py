"""What a robot knows of how it moves, and of where its camera points."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from rondo_policies.common.constants import constant

SIZES = (3, 3, 1, 1, 3)


class EgoMotion(NamedTuple):
    """Each is `[..., column]`. A twist is forward, left and turn. A camera that is fixed has the body for its head."""

    measured: Tensor
    """A twist."""
    wanted: Tensor
    """The twist that it last asked of itself."""
    pan: Tensor
    pan_rate: Tensor
    up: Tensor
    """In the head's frame."""

    @staticmethod
    def unpack(packed: Tensor) -> "EgoMotion":
        return EgoMotion(*packed.split(SIZES, -1))

    def packed(self) -> Tensor:
        return torch.cat(self, -1)

    def level(self) -> Tensor:
        """`[..., 3, 3]`: forward, left and up, in the head's frame, of the level frame that faces where it looks."""
        left = normalize(constant([0, 1, 0], self.up) - self.up * self.up[..., 1:2], dim=-1, eps=1e-3)
        return torch.stack([torch.linalg.cross(left, self.up), left, self.up], -2)
