"""What an `ObjectDetector` would find, without a frame. Its errors are about those of a trained one."""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from rondo_core.robot.drive import length
from rondo_policies.perception.detector_errors import HEADING_ERROR, LOWEST, PLACE_ERROR, direction, drifted, ramp
from rondo_policies.perception.object_detector import Detections
from rondo_policies.perception.percept import rotated
from rondo_policies.perception.tracker import WIDEST
from rondo_sim.sensors.camera.detector import Bodies

CENTRE_ERROR = 0.22, 0.045
"""The deviation of a thing's centre in the picture: so many pixels, and this share of its width."""
RANGE_ERROR = 0.025, 0.3
"""That of its range, as a share: the first, and the second over its width in pixels."""
SMALLEST = 1.4, 3.0
"""From never finding a thing to nearly always, in pixels across."""
MISSES, MISTAKES = 0.05, 0.015
"""The share of larger things that it does not find, and of all that it takes for another kind."""
PLACE_SECONDS = 1.5
"""It misplaces itself in the same way for as long as the view is much the same."""


class SimulatedDetector:
    def __init__(self, example: Bodies, peaks: list[tuple[int, int]], end: float, focal: float, period: float) -> None:
        """`peaks` are the `ObjectDetector`'s, `end` is the x of the arena's far end, and `focal` is in pixels."""
        self._peaks, self._end, self._focal, self._period = peaks, end, focal, period
        self._things = torch.randn(*example.pixels.shape, 5, device=example.point.device)
        self._place = torch.randn_like(self._things[:, 0, :3])
        self._size = torch.rand_like(self._place[:, :1])
        """Of each episode's errors."""

    def __call__(self, bodies: Bodies, keep: Tensor) -> Detections:
        self._size = torch.where(keep > 0, self._size, torch.rand_like(self._size))
        self._things = drifted(self._things, self._period)
        self._place = drifted(self._place, self._period, PLACE_SECONDS)
        return Detections(*self._found(bodies, 0.5 + self._size[:, None]), *self._ends(bodies, 0.5 + self._size))

    def _found(self, bodies: Bodies, size: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        (aside, further, luck), width = self._things.split([3, 1, 1], -1), bodies.pixels[..., None].clamp(1, 30)
        error = size * (RANGE_ERROR[0] + RANGE_ERROR[1] / width)
        ranges = length(bodies.point) * (error * further).exp()
        aside = aside * size * (CENTRE_ERROR[0] + CENTRE_ERROR[1] * width) / self._focal
        points = ranges * normalize(normalize(bodies.point, dim=-1) + aside, dim=-1)

        luck = torch.special.ndtr(luck).mT
        found = bodies.shown & (luck < ramp(width.mT, *SMALLEST) * (1 - MISSES))
        found = found | (bodies.shown.roll(1, 1) & (luck > 1 - MISTAKES))
        distances = torch.where(found, ranges.mT, torch.inf)
        peaks = [distances[:, kind].topk(count, largest=False) for kind, count in self._peaks]
        distance, body = (torch.cat(each, 1)[..., None] for each in zip(*peaks, strict=True))
        return distance.isfinite().float(), points.take_along_dim(body, 1), 0.7 * error.take_along_dim(body, 1)

    def _ends(self, bodies: Bodies, size: Tensor) -> tuple[Tensor, Tensor]:
        (place, heading), error = self._place.split([2, 1], -1), PLACE_ERROR * self._end * size
        placed = ramp(bodies.horizon[:, None], *LOWEST)
        centre = placed * (bodies.centre + error * place)
        forwards = placed * rotated(bodies.forwards, direction(HEADING_ERROR * size * heading))
        spread = torch.lerp(torch.full_like(size, WIDEST / 2), error, placed)
        return true_ends(centre, forwards, self._end), spread[:, None]


def true_ends(centre: Tensor, forwards: Tensor, end: float) -> Tensor:
    """`[camera, 2, 2]`: the far one, and the near one."""
    return torch.stack([centre + end * forwards, centre - end * forwards], 1)
