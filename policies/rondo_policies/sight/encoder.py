"""One frame, by itself: where each landmark seems to be, and how far to trust that."""

import torch
from torch import Tensor, nn

from rondo_core.camera import Camera

WIDTH = 128


class Encoder(nn.Module):
    """Each landmark has a heat map, whose centroid gives its bearing to a fraction of a pixel from the first update on.

    Strided convolutions see the rest: ranges, and the room behind, which tells where a landmark out of view must be.
    """

    _bearings: Tensor

    def __init__(self, camera: Camera, landmarks: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(3, 16, 4, stride=2, padding=1)
        self.heat = nn.Conv2d(16, landmarks, 1)
        self.deep = nn.Sequential(
            nn.Conv2d(16, 32, 3, stride=2, padding=1),
            nn.ReLU(True),
            nn.Conv2d(32, 32, 3, stride=2, padding=1),
            nn.ReLU(True),
        )
        self.to(memory_format=torch.channels_last)
        columns, rows = (side // 2 for side in camera.size)
        right, down, _ = torch.from_numpy(camera.lens.resized(columns, rows).rays()).float().flatten(0, 1).T
        self.register_buffer("_bearings", torch.stack([-right, down]), persistent=False)
        inputs = self.deep(torch.zeros(1, 16, rows, columns)).numel() + 6 * landmarks
        self.mix = nn.Sequential(nn.Linear(inputs, WIDTH), nn.LayerNorm(WIDTH), nn.ReLU())
        self.head = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 6 * landmarks))

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From uint8 `[frame, row, column, 3]`: features, points `[frame, landmark, 2]`, and their log spreads."""
        # Channels stay last in memory throughout, which halves the time on a CPU.
        fine = self.first(frames.float().div_(64).sub_(2).permute(0, 3, 1, 2)).relu_()
        heat = 4 * self.heat(fine).flatten(2).contiguous()
        weights = heat.softmax(-1)
        centre = weights @ self._bearings.T
        # About the centre: for a small spot at the edge of a wide view, E[x²] − E[x]² would be mostly rounding.
        variance = ((self._bearings - centre[..., None]).square() * weights[:, :, None]).sum(-1)
        size = torch.log(variance + 1e-4) / 2 + 2.5
        spots = torch.cat([4 * centre, size, heat.amax(-1, keepdim=True) / 8, heat.mean(-1, keepdim=True) / 8], -1)
        features = self.mix(torch.cat([self.deep(fine).permute(0, 2, 3, 1).flatten(1), spots.flatten(1)], 1))

        guess, log_range, aside, in_view, spread = self.head(features).unflatten(1, (-1, 6)).split([2, 1, 1, 1, 1], -1)
        left = centre[..., :1] + aside / 4
        sighted = log_range.clamp(max=5).exp() * torch.cat([1 - left * left / 2, left], -1)
        return features, torch.lerp(guess, sighted, (2 * in_view).sigmoid()), 2 * spread
