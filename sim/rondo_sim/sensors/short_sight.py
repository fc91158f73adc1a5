"""Short sight, among each world's own walls and boxes."""

import torch
from torch import Tensor

from rondo_core.arena import PlayingArea
from rondo_core.readings import OBJECTS, Readings
from rondo_core.sight import Screens
from rondo_core.tracking import Tracks
from rondo_sim.common.arrays import native, tensor
from rondo_sim.world.state import Layout


class ShortSight:
    def __init__(self, area: PlayingArea, walls: Tensor) -> None:
        """`walls` are `[world, wall, 4]`, as in `FloorPlans.table`."""
        assert area.sight is not None
        self._lines, self._boxes = area.sight, len(area.movables)
        self._centres, halves = (torch.complex(*each.unbind(-1)) for each in walls.split(2, -1))
        self._halves = torch.cat([halves, halves.new_tensor(area.box_halves).expand(len(walls), -1)], 1)

    def sees(self, viewers: Tensor, targets: Tensor, bodies: Tracks | Layout) -> Tensor:
        """As `SightLines.sees`. The `bodies` end with the boxes."""
        first = bodies.position.shape[1] - self._boxes
        centres = torch.cat([self._centres, bodies.position[:, first:]], 1)
        headings = torch.cat([torch.ones_like(self._centres), bodies.heading[:, first:]], 1)
        screens = Screens(*map(native, (centres, headings, self._halves)))
        return tensor(self._lines.sees(native(viewers), native(targets), screens))

    def limit(self, readings: Readings, viewers: tuple[Tensor, Tensor], bodies: Tracks) -> Readings:
        """The readings of viewers at those places and headings, less what they cannot see."""
        opponents, (places, headings) = readings["opponents"], viewers
        targets = places[..., None] + headings[..., None] * torch.complex(opponents[..., 0], opponents[..., 1])
        limited = {"opponents": opponents * self.sees(places, targets, bodies)[..., None]}
        if opponents.shape[2] > 1:
            order = limited["opponents"][..., -1:].argsort(dim=2, descending=True, stable=True)
            limited["opponents"] = limited["opponents"].take_along_dim(order, 2)
        if (objects := readings.get(OBJECTS)) is not None:
            limited[OBJECTS] = objects * (objects[..., :1].hypot(objects[..., 1:2]) <= self._lines.range)
        return readings | limited
