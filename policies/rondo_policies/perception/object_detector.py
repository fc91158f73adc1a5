"""One frame, by itself: every robot, obstacle and object in it, as a peak of a heat map, and the arena's ends."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, max_pool2d, normalize

from rondo_core.camera import Camera
from rondo_core.robot.drive import length
from rondo_policies.common.constants import constant
from rondo_policies.perception.backbone import CHANNELS, Backbone, own_first
from rondo_policies.perception.landmarks import ENDS, Landmarks
from rondo_policies.perception.tracker import FINEST, WIDEST, bounded

WIDTH = 192
OUTPUTS = 5
"""Of each cell and kind: a score, the offset of the centre to the left and up, and the logs of range and error."""
FOUND = 0.3
"""A peak that is likelier than this is a detection."""
PEAK_WIDTH = 0.5
"""Of the heat that it is taught, in cells."""
TAUGHT_CELLS = 3
"""So many that are nearest to a thing's centre are taught where it is."""


class Detections(NamedTuple):
    """Each is `[frame, thing, ...]`. A thing that was not found has a `likelihood` below `FOUND`."""

    likelihood: Tensor
    point: Tensor
    """In the camera's frame."""
    error: Tensor
    """By which its range is expected to be off, as a share."""
    ends: Tensor
    """`[frame, 2, 2]`, from the camera, in the level frame that faces where it looks."""
    ends_spread: Tensor


class ObjectDetector(Backbone):
    """The things are the landmarks after the ends. Those of one set come likeliest first."""

    def __init__(self, camera: Camera, landmarks: Landmarks, kinds: list[str]) -> None:
        """`kinds` are those of the simulator's `Detector`, whose `Bodies` it is fitted to."""
        super().__init__(camera)
        self._camera, self._kinds, self._end = camera, len(kinds), landmarks.end
        self.peaks = [(kinds.index(name), slots.stop - slots.start) for name, slots in landmarks.slots.items()]
        """The kind of each set or object, and how many of it are looked for."""
        self.places = nn.Parameter(torch.zeros(*self._grid, CHANNELS))
        self.cells = nn.Sequential(nn.Linear(CHANNELS, CHANNELS), nn.ReLU(), nn.Linear(CHANNELS, OUTPUTS * len(kinds)))
        self.whole = nn.Sequential(nn.Linear(self.room_size + 3, WIDTH), nn.LayerNorm(WIDTH), nn.ReLU())
        self.further = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.head = nn.Linear(WIDTH, 2 * ENDS + 1)

    def forward(self, frames: Tensor, level: Tensor, side: Tensor | None) -> Detections:
        """`frames` are uint8 `[frame, row, column, 3]`, `level` is `EgoMotion.level`, and `side` is that reading."""
        maps, *ends = self._maps(frames, level, side)
        scores = maps[:, :, 0]
        around = max_pool2d(scores.unflatten(-1, self._grid), 3, stride=1, padding=1).flatten(2)
        peaks = scores - 100 * (scores < around)
        likelihoods, cells, outputs = [], [], []
        for kind, count in self.peaks:
            score, cell = peaks[:, kind].topk(count)
            likelihoods.append(score.sigmoid())
            cells.append(cell)
            outputs.append(maps[:, kind].gather(2, cell[:, None].expand(-1, OUTPUTS, -1)).mT)
        ray, log_range, error = self._located(torch.cat(outputs, 1), torch.cat(cells, 1))
        return Detections(torch.cat(likelihoods, 1)[..., None], ray * log_range.exp(), error, *ends)

    def measurements(self, found: Detections, level: Tensor) -> tuple[Tensor, Tensor]:
        """A point and a spread for each landmark, from the robot, in the level frame that faces where it looks.

        What was not found is put at the arena's centre, with the widest spread.
        """
        cos, sin = math.cos(self._camera.pitch), math.sin(self._camera.pitch)
        upright = constant([[cos, 0, -sin], [0.0, 1, 0], [sin, 0, cos]], level)
        points, seen = found.point @ (upright @ level[:, :2].mT), found.likelihood > FOUND
        spreads = (FINEST + length(points) * found.error / found.likelihood.clamp(min=FOUND)).clamp(max=WIDEST / 2)
        points = torch.cat([found.ends, torch.where(seen, points, found.ends.mean(1, keepdim=True))], 1)
        spreads = torch.cat([found.ends_spread.expand(-1, ENDS, -1), torch.where(seen, spreads, WIDEST)], 1)
        return points + constant(self._camera.position[:2], points), spreads

    def losses(self, frames: Tensor, level: Tensor, side: Tensor | None, *truth: Tensor) -> Tensor:
        """The means of the heat's, the places' and the ends'. `truth` is `Bodies.shown`, its `point`, and the ends."""
        (shown, point, true_ends), (maps, ends, spread) = truth, self._maps(frames, level, side)
        true_ray, true_range = normalize(point, dim=-1), length(point).clamp(min=0.01).log()
        closeness = true_ray @ self._rays.T / (PEAK_WIDTH * self._cell) ** 2
        heat = (closeness - closeness.amax(-1, keepdim=True)).clamp(min=-20).exp()
        wanted = (shown.float() @ heat).clamp(max=1)
        missed = binary_cross_entropy_with_logits(maps[:, :, 0], wanted, reduction="sum") / len(frames)

        (weight, cells), (there, kind) = heat.topk(TAUGHT_CELLS), shown.float().max(1)
        index = (kind[..., None] * len(self._rays) + cells).flatten(1)[:, None].expand(-1, OUTPUTS, -1)
        outputs = maps.transpose(1, 2).flatten(2).gather(2, index).mT.unflatten(1, cells.shape[1:])
        ray, log_range, error = self._located(outputs, cells)
        aside = length(ray - true_ray[:, :, None] + 1e-5) / self._cell
        off = (log_range - true_range[:, :, None]).abs()
        placed = 2 * aside + 4 * off + (off.detach() / error + error.log()) / 4
        placed = (placed[..., 0] * weight * there[..., None]).sum() / len(frames)

        astray = length(ends - true_ends + 1e-5).mean(1, keepdim=True)
        lost = 4 * astray / self._end + (astray.detach() / spread + 2 * spread.log()) / 8
        return torch.stack([missed, placed, lost.mean()])

    def _maps(self, frames: Tensor, level: Tensor, side: Tensor | None) -> tuple[Tensor, Tensor, Tensor]:
        """`[frame, kind, output, cell]`, the ends and their spread. The layers see blue and red, and the room."""
        local = self.local_features(frames, self.places.permute(2, 0, 1))
        maps = self.cells(local.permute(0, 2, 3, 1).flatten(1, 2)).mT.unflatten(1, (self._kinds, OUTPUTS))
        maps = maps * constant([3, 1, 1, 1, 1], maps)[:, None] - constant([4, 0, 0, 0, 2], maps)[:, None]
        whole = self.whole(torch.cat([self.room_features(local), 3 * level[:, 2]], 1))
        centre, forwards, spread = self.head(whole + self.further(whole))[:, None].split([2, 2, 1], -1)
        if side is not None:
            maps = own_first(maps.flatten(2), side[:, :1]).unflatten(2, (OUTPUTS, -1))
            forwards = forwards * (1 - 2 * side[:, None, 1:])
        return maps, self._end / 2 * torch.cat([centre + forwards, centre - forwards], 1), bounded(spread - 1)

    def _located(self, outputs: Tensor, cells: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From the outputs of some cells, to rays, the logs of ranges, and errors."""
        _, left, above, log_range, log_error = outputs.split(1, -1)
        ray = self._rays[cells]
        leftwards = ray @ constant([[0, 1, 0], [-1, 0, 0], [0, 0, 0]], ray)
        ray = normalize(ray + self._cell * (left * leftwards + above * constant([0, 0, 1], ray)), dim=-1)
        return ray, log_range.clamp(max=5), 0.01 + log_error.sigmoid()
