"""One frame, by itself: where each landmark seems to be, and how far to trust that."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from rondo_core.camera import Camera
from rondo_core.lens import FROM_OPTICAL
from rondo_core.robot.drive import length
from rondo_policies.common.constants import constant
from rondo_policies.common.vectors import bearing

WIDTH = 128
SPOT = 6
"""The number of figures that describe a heat map."""


class Encoded(NamedTuple):
    """Each is `[frame, ...]`."""

    features: Tensor
    points: Tensor
    """`[frame, landmark, 2]`, in the level frame that faces where the camera looks."""
    log_spreads: Tensor
    heat: Tensor
    """`[frame, landmark, cell]`, each adding up to 1."""


class Encoder(nn.Module):
    """Each landmark has a heat map, whose centroid gives its bearing to a fraction of a pixel.

    Strided convolutions see the rest: ranges, and the room behind, which tells where a landmark out of view must be.
    """

    _rays: Tensor

    def __init__(self, camera: Camera, height: float, landmarks: int) -> None:
        """`height` is the camera's, above the floor."""
        super().__init__()
        self._height = height if camera.neck else None
        self.first = nn.Conv2d(3, 16, 4, stride=2, padding=1)
        self.heat = nn.Conv2d(16, landmarks, 1)
        self.deep = nn.Sequential(
            nn.Conv2d(16, 32, 3, stride=2, padding=1),
            nn.ReLU(True),
            nn.Conv2d(32, 32, 3, stride=2, padding=1),
            nn.ReLU(True),
        )
        self.to(memory_format=torch.channels_last)
        self.skyward = nn.Parameter(torch.full((landmarks, 1), -0.3))
        """Heat for being above the horizon, where a room's clutter is and the game is not."""
        columns, rows = (side // 2 for side in camera.size)
        cos, sin = math.cos(camera.pitch), math.sin(camera.pitch)
        rays = camera.lens.resized(columns, rows).rays() @ FROM_OPTICAL.T @ [[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]]
        self.register_buffer("_rays", torch.from_numpy(rays).float().flatten(0, 1).T.contiguous(), persistent=False)
        self._cell = float(length(self._rays.T[1] - self._rays.T[0]))
        inputs = self.deep(torch.zeros(1, 16, rows, columns)).numel() + SPOT * landmarks + 2
        self.mix = nn.Sequential(nn.Linear(inputs, WIDTH), nn.LayerNorm(WIDTH), nn.ReLU())
        self.head = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 6 * landmarks))
        self.direct = nn.Parameter(torch.zeros(landmarks, SPOT, 6))
        """From each heat map straight to its own landmark."""

    def forward(self, frames: Tensor, level: Tensor) -> Encoded:
        """`frames` are uint8 `[frame, row, column, 3]`, and `level` is `Motion.level`."""
        # Channels stay last in memory throughout, which halves the time on a CPU.
        fine = self.first(frames.float().div_(64).sub_(2).permute(0, 3, 1, 2)).relu_()
        rays = level @ self._rays
        heat = 4 * (self.heat(fine).flatten(2).contiguous() + self.skyward * (8 * rays[:, 2:]).clamp(0, 1))
        weights = heat.softmax(-1)
        centre = weights @ rays.mT
        ahead, dip = bearing(centre[..., :2]), -centre[..., 2:]
        # A spot's rays part, so their mean falls short of unit length. Summed ray by ray, that shortfall keeps its
        # digits: 1 - length(centre) would magnify the softmax's rounding, in which runtimes differ.
        shortfall = (weights * (1 - (centre / length(centre)).detach() @ rays)).sum(-1, keepdim=True)
        size = torch.log(shortfall.relu() + self._cell**2 / 8) / 2 + 2.5
        nearness = torch.log(dip.relu() + 0.03) + 2  # On the floor, a range goes as one over its dip.
        spots = torch.cat([2 * ahead[..., 1:], 4 * dip, nearness, size, heat.amax(-1, keepdim=True) / 8], -1)
        spots = torch.cat([spots, heat.mean(-1, keepdim=True) / 8], -1)
        room = self.deep(fine).permute(0, 2, 3, 1).flatten(1)
        features = self.mix(torch.cat([room, spots.flatten(1), 4 * level[:, 2, :2]], 1))

        outputs = self.head(features).unflatten(1, (-1, 6)) + (spots[..., None] * self.direct).sum(-2)
        guess, log_range, aside, in_view, spread = outputs.split([2, 1, 1, 1, 1], -1)
        sighted = log_range.clamp(max=5).exp() * (ahead + aside / 8 * ahead @ constant([[0, 1], [-1, 0]], ahead))
        return Encoded(features, torch.lerp(guess, sighted, (2 * in_view).sigmoid()), 2 * spread, weights)

    def miss(self, heat: Tensor, level: Tensor, points: Tensor) -> Tensor:
        """How little of the heat lies on the bearing of each true point. One out of view gives no gradient."""
        ahead = bearing(points)
        along, aside = (each @ level[:, :2] @ self._rays for each in (ahead, ahead.flip(-1) * constant([-1, 1], ahead)))
        on_course = torch.exp((aside / self._cell).square().clamp(max=30) / -2) * (along > 0)
        if self._height:  # A head can also look over a landmark, or under it.
            dips, dip = -level[:, 2:] @ self._rays, self._height / (length(points).square() + self._height**2).sqrt()
            on_course = on_course * (dips.amin(-1, keepdim=True) < dip) * (dip < dips.amax(-1, keepdim=True))
        return -torch.log((heat * on_course).sum(-1, keepdim=True) + 0.02)
