"""The convolutions of a pixel policy: from one frame to a `Percept`."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy, normalize

from rondo_core.camera import Camera
from rondo_core.robot.drive import length
from rondo_policies.common.constants import constant
from rondo_policies.networks.precision import in_float32
from rondo_policies.perception.backbone import CHANNELS, Backbone, own_first
from rondo_policies.perception.percept import FREE, Percept

WIDTH = 192
ABSENT = 4.0
"""The score of "not in this picture", against which each cell's competes."""


class PixelEncoder(Backbone):
    """Each kind of thing has a heat map, whose soft argmax is its ray. A layer over all cells gives the rest."""

    def __init__(self, camera: Camera, kinds: int, reach: float) -> None:
        """`reach` is half the arena's length."""
        super().__init__(camera)
        self._reach = reach
        self.cells = nn.Linear(CHANNELS, 4 * kinds)
        """For each kind: a score, the offset of its centre to the left and up, and the log of its range."""
        inputs = self.room_size + 5 * kinds + 3
        self.whole = nn.Sequential(nn.Linear(inputs, WIDTH), nn.LayerNorm(WIDTH), nn.ReLU())
        self.further = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.head = nn.Linear(WIDTH, 3 * kinds + 6 + FREE)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def forward(self, frames: Tensor, up: Tensor, side: Tensor) -> tuple[Percept, Tensor]:
        """`frames` are uint8 `[frame, row, column, 3]`, `up` is in the camera's frame, and `side` is that reading.

        Also gives the heat `[frame, kind, cell]`. The layers see blue and red; a team's own come first after them.
        """
        local = self.local_features(frames)
        cells = self.cells(local.permute(0, 2, 3, 1).flatten(1, 2))
        with in_float32(cells):
            scores, left, above, ranges = cells.float().mT.unflatten(1, (4, -1)).contiguous().unbind(1)
            heat = (2 * scores).softmax(-1)
            seen = ((2 * scores).logsumexp(-1, keepdim=True) - ABSENT).sigmoid()
            left, above, log_range = ((heat * values).sum(-1, keepdim=True) for values in (left, above, ranges))
            ray = heat @ self._rays + self._cell * torch.cat([0 * left, left, above], -1)
            dip = -(ray * up[:, None]).sum(-1, keepdim=True)
            nearness = torch.log(dip.relu() + 0.03) + 2  # On the floor, a range goes as one over its dip.
            spots = seen * torch.cat([torch.ones_like(seen), 3 * ray[..., 1:2], 4 * dip, nearness, log_range], -1)
        room = self.room_features(local)
        whole = self.whole(torch.cat([room, spots.flatten(1).to(room.dtype), 3 * up.to(room.dtype)], 1))
        whole = whole + self.further(whole)
        with in_float32(whole):
            mends, centre, forwards, axis, free = self.head(whole.float()).split([3 * ray.shape[1], 2, 2, 2, FREE], 1)
            further, aside = mends.unflatten(1, (-1, 3)).split([1, 2], -1)
            ray = normalize(ray + self._cell / 4 * nn.functional.pad(aside, (1, 0)), dim=-1)
            things = seen, ray, log_range + further / 2, heat
            seen, ray, log_range, heat = (own_first(values, side[:, :1]) for values in things)
            forwards = forwards * (1 - 2 * side[:, 1:])
            return Percept(seen, ray, log_range, self._reach * centre, forwards, axis, free.tanh()), heat

    def loss(self, percept: Percept, heat: Tensor, truth: Percept) -> Tensor:
        """For each frame."""
        closeness = 2 * truth.ray @ self._rays.T / self._cell**2
        astray = -((heat * (closeness - closeness.amax(-1, keepdim=True)).exp()).sum(-1, keepdim=True) + 1e-4).log()
        off = length(percept.ray - truth.ray + constant([1e-4, 0, 0], heat)).clamp(max=2 * self._cell) / self._cell
        off = off + 2 * (percept.log_range - truth.log_range).abs()
        unsure = binary_cross_entropy(percept.seen.clamp(1e-6, 1 - 1e-6), truth.seen, reduction="none")
        things = (unsure + truth.seen * (astray / 2 + off)).sum((-2, -1))
        # The ends are often in doubt, and by squares the best guess is then a short vector.
        place = length(percept.centre - truth.centre + 1e-4) * (3 / self._reach) + length(
            percept.axis - truth.axis + 1e-4
        )
        return things + (place + (percept.forwards - truth.forwards).square().sum(-1, keepdim=True))[..., 0]
