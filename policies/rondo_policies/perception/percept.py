"""What one frame shows. A pixel policy's encoder gives it, and in training a simulated detector too."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from rondo_sim.sensors.camera.detector import Sightings

PERCEPT, TRUE_PERCEPT = "percept", "true_percept"
FREE = 16
"""The number of features that mean whatever the policy gradient makes them mean."""


class Percept(NamedTuple):
    """The first three are `[..., kind, column]`, and the rest `[..., column]`. See `Sightings` for their frames."""

    seen: Tensor
    """From 0 to 1."""
    ray: Tensor
    log_range: Tensor
    centre: Tensor
    forwards: Tensor
    """It shrinks where nothing in the picture tells the two ends apart."""
    axis: Tensor
    """The cosine and the sine of twice that angle, which are the same for both ends."""
    free: Tensor

    @staticmethod
    def of(sightings: Sightings) -> "Percept":
        seen, point, _, centre, forwards, _ = sightings
        log_range, free = point.norm(dim=-1, keepdim=True).clamp(min=0.01).log(), centre.new_zeros(len(centre), FREE)
        ray = normalize(point, dim=-1)
        return Percept(seen[..., None].float(), ray, log_range, centre, forwards, doubled(forwards), free)

    @staticmethod
    def unpack(packed: Tensor) -> "Percept":
        things, *place = packed.split([packed.shape[-1] - 6 - FREE, 2, 2, 2, FREE], -1)
        return Percept(*things.unflatten(-1, (-1, 5)).split([1, 3, 1], -1), *place)

    def packed(self) -> Tensor:
        return torch.cat([torch.cat(self[:3], -1).flatten(-2), *self[3:]], -1)


def doubled(direction: Tensor) -> Tensor:
    """The unit vector at twice the angle."""
    return rotated(direction, direction)


def rotated(vectors: Tensor, by: Tensor) -> Tensor:
    """Planar vectors, turned by the angle of the unit vector `by`."""
    (x, y), (cos, sin) = vectors.split(1, -1), by.split(1, -1)
    return torch.cat([cos * x - sin * y, sin * x + cos * y], -1)
