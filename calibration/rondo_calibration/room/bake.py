"""Fits a room's floor and shells to a field by gradient descent."""

import time

import numpy as np
import torch
from torch.nn.functional import interpolate

from rondo_calibration.room.field import Field
from rondo_calibration.room.floor import without_board
from rondo_calibration.room.progress import progress_bar
from rondo_calibration.room.shells import composite, cross
from rondo_calibration.room.sightlines import Targets, draw_targets
from rondo_sim.sensors.camera.room import FACES, Room, RoomInfo

SHELLS, FACE_SIZE, FLOOR_SIZE = 14, (48, 96), (256, 256)
STEPS, BATCH, PASSES, MAX_RAYS = 600, 8192, 10, 2_000_000
"""`PASSES` is how often each ray is used."""
RATE = 0.06
DEPTH_WEIGHT, OPACITY_WEIGHT, SMOOTHNESS = 0.012, 0.001, 0.002
MAX_MARGIN = 30.0


def bake(field: Field, description: str = "", steps: int = STEPS, device: str | None = None) -> Room:
    started = time.perf_counter()
    targets = draw_targets(field, min(MAX_RAYS, max(2 * BATCH, steps * BATCH // PASSES)), device)
    info = lay_out(field.clear, targets)
    room = fit_pictures(info, targets, steps, device or ("cuda" if torch.cuda.is_available() else "cpu"))
    provenance = field.provenance | {"nerf": field.method, "bake_seconds": round(time.perf_counter() - started, 1)}
    info = info.model_copy(update={"description": description, "provenance": provenance})
    return Room(info, without_board(room.floor, info.floor, field.board) if field.board else room.floor, room.shells)


def lay_out(clear: np.ndarray, targets: Targets) -> RoomInfo:
    """Put the shells where the room's surfaces are, as a wall that lies between two of them is blurred."""
    points = targets.origins + targets.depths[:, None] * targets.directions
    margins, on_floor = (np.abs(points) - clear).max(1).clip(0, MAX_MARGIN), np.abs(points[:, 2]) < 0.05
    # k-means in parallax, which falls off with the distance from a robot. It starts from even steps of that.
    near = clear[:2].min()
    surfaces = np.log(near + np.append(margins[(points[:, 2] >= 0.05) & (margins > 0)], 0.5))
    surfaces = surfaces.clip(max=max(np.quantile(surfaces, 0.97), np.log(near + 0.5)))
    centres = np.linspace(np.log(near), surfaces.max(), SHELLS)
    for _ in range(10):
        nearest = np.searchsorted((centres[1:] + centres[:-1]) / 2, surfaces)
        centres = (np.bincount(nearest, surfaces, SHELLS) + centres) / (np.bincount(nearest, minlength=SHELLS) + 1)
    shells = np.maximum.accumulate((np.exp(centres) - near).clip(0).round(3)) + 0.001 * np.arange(SHELLS)
    floor = np.quantile(np.abs(np.vstack([points[on_floor], clear])[:, :2]), 0.995, axis=0)
    floor = floor.clip(clear[:2] + 0.2, clear[:2] + shells[-1]).round(3)
    background = targets.colours.mean(0).round(3).tolist()
    return RoomInfo(clear=clear.tolist(), margins=shells.round(3).tolist(), floor=floor.tolist(), background=background)


def fit_pictures(info: RoomInfo, targets: Targets, steps: int, device: str) -> Room:
    columns = [targets.origins, targets.directions, targets.colours, targets.depths]
    rays = torch.tensor(np.random.default_rng(0).permutation(np.column_stack(columns)), dtype=torch.float32).to(device)
    # Rays from inside the clear space cross half as many faces, so they are batched apart from the others.
    inside = (rays[:, :3].abs() < rays.new_tensor(info.boxes[0])).all(1)
    groups = [group.tensor_split(max(1, len(rays) // BATCH)) for group in (rays[inside], rays[~inside])]
    batches = [
        [(cross(info, FACE_SIZE, part[:, :3], part[:, 3:6]), part[:, 6:9], part[:, 9]) for part in parts if len(part)]
        for parts in zip(*groups, strict=True)
    ]
    background = rays.new_tensor(info.background)
    floor = _Pyramid(background.view(3, 1).logit(0.01), FLOOR_SIZE)
    faces = len(info.margins) * len(FACES)
    shells = _Pyramid(torch.cat([background.logit(0.01), rays.new_tensor([-2.0])])[:, None].expand(4, faces), FACE_SIZE)
    optimiser = torch.optim.Adam([*floor.levels, *shells.levels], betas=(0.8, 0.98), eps=1e-8, fused=True)
    for step in progress_bar("Baking", range(steps)):
        optimiser.param_groups[0]["lr"] = RATE * min(1, 2.1 - 2 * step / steps)
        ground, pictures = floor().sigmoid()[:, 0], _premultiplied(shells())
        loss = OPACITY_WEIGHT * pictures[3].mean() + SMOOTHNESS * (floor.roughness() / 8 + shells.roughness())
        for crossings, wanted, depths in batches[step % len(batches)]:
            colours, shares = composite(ground, pictures, background, crossings)
            distances = torch.cat([crossings.distances, crossings.to_floor[None]])
            misplaced = (shares * (distances / depths.clamp(min=0.01) - 1).abs().clamp(max=0.5)).sum()
            loss += ((colours - wanted).square().sum() / 3 + DEPTH_WEIGHT * misplaced) / BATCH
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    with torch.no_grad():
        return Room(info, _bytes(floor().sigmoid()[:, 0]), _bytes(_premultiplied(shells())))


class _Pyramid:
    """Pictures `[channel, picture, row, column]` as a sum over scales, so that texels no ray meets follow the rest."""

    def __init__(self, start: torch.Tensor, size: tuple[int, int]) -> None:
        self.start = start[..., None, None]
        sizes = [(size[0] // shrink, size[1] // shrink) for shrink in (16, 4, 1)]
        self.levels = [start.new_zeros(*start.shape, *level, requires_grad=True) for level in sizes]

    def __call__(self) -> torch.Tensor:
        total = self.start + self.levels[0]
        for level in self.levels[1:]:
            total = interpolate(total, level.shape[2:], mode="bilinear") + level
        return total

    def roughness(self) -> torch.Tensor:
        return self.levels[-1][:3].square().mean()


def _premultiplied(logits: torch.Tensor) -> torch.Tensor:
    colour, opacity = logits.sigmoid().unflatten(1, (-1, len(FACES))).split([3, 1])
    # Stretched to reach 0 and 1 exactly: empty texels cost no bytes and little time. Nothing passes the last shell.
    opacity = torch.cat([(1.1 * opacity[:, :-1] - 0.05).clamp(0, 1), torch.ones_like(opacity[:, -1:])], 1)
    return torch.cat([colour * opacity, opacity])


def _bytes(pictures: torch.Tensor) -> np.ndarray:
    return (255 * pictures.movedim(0, -1)).round().byte().contiguous().cpu().numpy()
