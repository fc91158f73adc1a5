"""A room's colours in torch, so that its pictures can be fitted. `camera.room` says what they mean."""

from dataclasses import dataclass

import torch
from torch.nn.functional import grid_sample

from rondo_sim.sensors.camera.room import FACES, RoomInfo


@dataclass(frozen=True)
class Crossings:
    """Where rays cross the shells, front to back, and then the floor."""

    texels: torch.Tensor
    """`[crossing, ray, 2]`, as `grid_sample` takes them, in one picture of all faces. Unused ones lie outside it."""
    distances: torch.Tensor
    """`[crossing, ray]`."""
    floor: torch.Tensor
    """`[ray, 2]`, from -1 to 1 across the floor's picture."""
    to_floor: torch.Tensor
    """`[ray]`; infinite for a ray that does not descend."""


def cross(info: RoomInfo, face_size: tuple[int, int], origins: torch.Tensor, directions: torch.Tensor) -> Crossings:
    """For rays `[n, 3]`, and faces of so many rows and columns."""
    boxes = origins.new_tensor(info.boxes)[:, None]
    side = torch.where(directions < 0, -1.0, 1.0)
    pace, along = 1 / directions.abs().clamp(min=1e-6), origins * side
    to_floor = torch.where(side[:, 2] < 0, origins[:, 2] * pace[:, 2], torch.inf)
    (enters, enter_axis), (exits, exit_axis) = ((-boxes - along) * pace).max(-1), ((boxes - along) * pace).min(-1)

    # A ray enters the shells from the outermost inwards, and then leaves them from the innermost outwards.
    shell = torch.arange(len(boxes), device=origins.device)
    shell, axis = torch.cat([shell.flip(0), shell])[:, None], torch.cat([enter_axis.flip(0), exit_axis])
    distances, hit = torch.cat([enters.flip(0), exits]), enters < exits
    crossed = torch.cat([hit.flip(0), hit]) & (distances > 0) & (distances < to_floor)
    used = crossed.any(1)
    used[-1] = True
    shell, axis, distances, crossed = shell[used], axis[used], distances[used], crossed[used]

    x, y, z = ((origins + distances[..., None] * directions) / boxes[shell[:, 0]]).unbind(-1)
    face = torch.where(axis == 2, 4, 2 * axis + (torch.where(axis == 0, x, y) < 0))
    across, up = torch.where(axis == 0, y, x), torch.where(axis == 2, (y + 1) / 2, z).clamp(0, 1)
    row = (shell * len(FACES) + face) * face_size[0] + up * (face_size[0] - 1)
    texels = torch.stack([across.clamp(-1, 1), 2 * row / (len(boxes) * len(FACES) * face_size[0] - 1) - 1], -1)
    floor = (origins + to_floor.nan_to_num(posinf=0)[:, None] * directions)[:, :2] / origins.new_tensor(info.floor)
    return Crossings(torch.where(crossed[..., None], texels, 3.0), distances * crossed, floor, to_floor)


def composite(
    floor: torch.Tensor, shells: torch.Tensor, background: torch.Tensor, crossings: Crossings
) -> tuple[torch.Tensor, torch.Tensor]:
    """From pictures `[3, row, column]` and `[4, shell, face, row, column]` with values from 0 to 1.

    Returns colours `[ray, 3]`, and the share `[crossing + 1, ray]` of each that each crossing gives, the floor last.
    """
    seen = grid_sample(shells.flatten(1, 3)[None], crossings.texels[None], align_corners=True)[0]
    # Not `cumprod`, whose gradient takes a slow path wherever a texel is opaque.
    light = torch.cat([torch.zeros_like(seen[3, :1]), (1 - seen[3]).clamp(min=1e-6).log().cumsum(0)]).exp()
    ground = grid_sample(floor[None], crossings.floor[None, None], padding_mode="border", align_corners=True)[0, :, 0]
    behind = torch.where(crossings.to_floor.isfinite(), ground, background[:, None])
    colours = (light[:-1] * seen[:3]).sum(1) + light[-1] * behind
    return colours.T, torch.cat([light[:-1] * seen[3], light[-1:]])
