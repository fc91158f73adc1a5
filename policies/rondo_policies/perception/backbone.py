"""The convolutions that a pixel policy's encoder and a multi-tracker's detector both begin with."""

import numpy as np
import torch
from torch import Tensor, nn

from rondo_core.camera import Camera
from rondo_core.lens import FROM_OPTICAL

STRIDE, CHANNELS = 4, 32
DARKEST = 8


class Backbone(nn.Module):
    """It has features for each cell of `STRIDE` pixels a side, and coarser ones that show the room."""

    _rays: Tensor
    """`[cell, 3]`, in the camera's frame, with x forward and z up."""

    def __init__(self, camera: Camera) -> None:
        super().__init__()
        rays = (camera.lens.resized(*camera.size).rays() @ FROM_OPTICAL.T)[::STRIDE, ::STRIDE]
        self._cell = float(np.linalg.norm(np.diff(rays, axis=1), axis=-1).max())
        self._grid = rays.shape[:2]
        self.register_buffer("_rays", torch.from_numpy(rays).float().flatten(0, 1), persistent=False)
        self.local = nn.Sequential(
            nn.Conv2d(3, CHANNELS // 2, 5, stride=2, padding=2),
            nn.ReLU(True),
            nn.Conv2d(CHANNELS // 2, CHANNELS, 3, stride=2, padding=1),
            nn.ReLU(True),
        )
        self.context = nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1)
        self.coarse = nn.Conv2d(CHANNELS, CHANNELS, 3, stride=2, padding=1)
        self.to(memory_format=torch.channels_last)
        self.room_size = self.coarse(torch.zeros(1, CHANNELS, *self._grid)).numel()

    def local_features(self, frames: Tensor, places: Tensor | None = None) -> Tensor:
        """From uint8 `[frame, row, column, 3]` to `[frame, channel, row, column]`. `places` tell the cells apart."""
        levels = frames.float()
        gain = 1.5 / (levels.mean((1, 2, 3), keepdim=True) + DARKEST)  # A dim room then looks as a bright one does.
        # Channels stay last in memory throughout, which halves the time on a CPU.
        local = self.local(levels.mul_(gain).sub_(1.4).permute(0, 3, 1, 2))
        local = local if places is None else local + places
        return (local + self.context(local)).relu_()

    def room_features(self, local: Tensor) -> Tensor:
        """`[frame, room_size]`"""
        return self.coarse(local).relu_().permute(0, 2, 3, 1).flatten(1)


def own_first(things: Tensor, red: Tensor) -> Tensor:
    """From blue robots, red robots and the rest, to teammates, opponents and the rest: `[frame, kind, column]`."""
    return torch.where(red[..., None] > 0, torch.cat([things[:, 1:2], things[:, :1], things[:, 2:]], 1), things)
