"""The adapter in hide-and-seek, for either side. It adds a polar histogram, and a memory of where its team has been."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import pad

from rondo_core.lidar import SCAN
from rondo_core.readings import OBJECTS, Readings
from rondo_core.robot.drive import length
from rondo_core.rules import FAR_AWAY
from rondo_policies.adapters.adapter import AdapterWrapper, Features
from rondo_policies.adapters.features import OWN, SECTORS, flatten
from rondo_policies.adapters.focus import FOCUS_SIZE
from rondo_policies.adapters.histogram import DIRECTIONS, alignment, rings, sector_ways
from rondo_policies.adapters.scan import ScanFeatures, from_the_axis
from rondo_policies.common.constants import constant
from rondo_policies.common.vectors import axes, bearing
from rondo_sim.tasks.hide_and_seek.staleness import CELLS, cell_centres, nearness_to, searched

RECENT_SECONDS = 1.0, 5.0
"""The time constants of its traces of having seen an opponent."""
REACHED, FORGOTTEN = 0.15, 0.4
"""Once it is so many metres from where it last saw one, or the longer trace is this low, its axes are its own."""
QUADRANTS = 4
"""The barrier keeps it off the nearest return in each."""
SLACK = 0.05
"""A return this near a box is the box's, in metres."""


@dataclass(frozen=True)
class HideAndSeekAdapter(AdapterWrapper):
    """Its state is the focus, the traces, and what has been searched."""

    sight: float
    scan_range: float
    box_reaches: tuple[float, ...]

    reads_the_scan = True

    @property
    def state_size(self) -> int:
        return FOCUS_SIZE + len(RECENT_SECONDS) + CELLS

    def follow(self, state: Tensor, readings: Readings) -> Tensor:
        (focus, traces, before), period = self._unpacked(state), 1 / self.body.control_rate
        seen = readings["opponents"][..., -1].amax(1, keepdim=True)
        focus, fading = self.inner.follow(focus, readings), (1 - period / constant(RECENT_SECONDS, state)).clamp(min=0)
        traces = torch.maximum(seen, traces * fading * (length(focus) > REACHED) * (traces[:, -1:] > FORGOTTEN))
        focus = torch.where(traces[:, -1:] > 0, focus, constant([2 * self.sight, 0], focus))
        mates = readings["teammates"]
        team = pad(torch.where(mates[..., -1:] > 0, mates[..., :2], FAR_AWAY), (0, 0, 1, 0))
        after = searched(before, nearness_to(_cells(readings), team, self.sight), period)
        return torch.cat([focus, traces, after], 1)

    def features(self, readings: Readings, state: Tensor) -> Features:
        focus, traces, done = self._unpacked(state)
        parts, axis = self.inner.features(readings, focus), bearing(focus)
        ways = sector_ways(axes(axis))
        [near] = from_the_axis(axis, ScanFeatures(self.scan_range)(readings))
        near = _by_sector(near)
        around = [
            rings(_cells(readings), [1 - done[..., None]], (0.5 * self.sight, 1.5 * self.sight), ways) / 2,
            *(self._rings(readings[name], ways) for name in ("teammates", "opponents", OBJECTS) if name in readings),
        ]
        sectors = [
            torch.log1p(1.5 * torch.cat(around, 1)),
            near,
            *alignment(readings, ways, self.body),
            traces[..., None].expand(-1, -1, len(DIRECTIONS)),
            # How far it lies towards the focus, which is straight ahead for a robot that has no trace.
            torch.cat([traces, 1 - traces[:, -1:]], 1)[..., None] * constant(DIRECTIONS[:, 0], near),
        ]
        own = torch.cat([parts[OWN], traces, near[:, 0]], 1)
        return parts | {OWN: own, SECTORS: torch.cat(sectors, 1).mT}

    def privileged(self, truth: Readings, state: Tensor, features: Mapping[str, Tensor]) -> Tensor:
        focus = self._unpacked(state)[0]
        true = flatten(self.inner.features(truth, self.inner.follow(focus, truth)))
        return torch.cat([true, features[OWN], features[SECTORS][..., 1]], 1)

    def command(self, action: Tensor, readings: Readings, state: Tensor) -> tuple[Tensor, Tensor]:
        fixed = readings | {"obstacles": self._nearest_returns(readings)}
        return self.inner.command(action, fixed, self._unpacked(state)[0])[0], state

    def action(self, twist: Tensor, readings: Readings, state: Tensor) -> Tensor:
        return self.inner.action(twist, readings, self._unpacked(state)[0])

    def _rings(self, members: Tensor, ways: Tensor) -> Tensor:
        return rings(members[..., :2], [members[..., -1:]], (0.4 * self.sight, 2 * self.sight), ways)

    def _nearest_returns(self, readings: Readings) -> Tensor:
        """As obstacles of no size. Boxes are left out, as they are there to be pushed."""
        x, y, present = readings[SCAN].unbind(-1)
        if self.box_reaches:
            boxes, reaches = readings[OBJECTS][:, :, None], constant(self.box_reaches, x)[:, None] + SLACK
            inside = (x[:, None] - boxes[..., 0]).square() + (y[:, None] - boxes[..., 1]).square() < reaches.square()
            present = present * (1 - (inside * boxes[..., -1]).amax(1))
        spare = 0, -x.shape[1] % QUADRANTS
        squares = pad(torch.where(present > 0, x * x + y * y, FAR_AWAY), spare, value=FAR_AWAY)
        least, index = squares.unflatten(1, (QUADRANTS, -1)).min(2, keepdim=True)
        x, y = (pad(each, spare).unflatten(1, (QUADRANTS, -1)).gather(2, index) for each in (x, y))
        return torch.cat([x, y, 0 * x, (least < FAR_AWAY).to(x.dtype)], 2)

    def _unpacked(self, state: Tensor) -> list[Tensor]:
        return list(state.split([FOCUS_SIZE, len(RECENT_SECONDS), CELLS], 1))


def _cells(readings: Readings) -> Tensor:
    """Their centres in the robot's frame, `[robot, cell, 2]`."""
    ahead, behind = readings["walls"][..., 2].split(2, 1)
    return (cell_centres(ahead + behind) + (ahead - behind)[:, None] / 2) @ readings["walls"][:, :2, :2]


def _by_sector(near: Tensor) -> Tensor:
    """From the scan's nearness to `[robot, 3, sector]`: the greatest within each sector, and the most and the least
    of its two neighbours'."""
    fine, coarse = near.shape[1], len(DIRECTIONS)
    half = round(fine / coarse) // 2
    middles = torch.arange(coarse, device=near.device) * fine // coarse
    own = near[:, (middles + torch.arange(-half, half + 1, device=near.device)[:, None]) % fine].amax(1)
    left, right = own.roll(1, 1), own.roll(-1, 1)
    return torch.stack([own, torch.maximum(left, right), torch.minimum(left, right)], 1)
