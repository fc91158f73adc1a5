"""Features for a crowd: each neighbour in axes that point at it, and each evader with the pursuers round it."""

import torch
from torch import Tensor

from rondo_core.readings import Readings
from rondo_core.robot.spec import Drive
from rondo_policies.adapters.features import LENGTH, REACH, QuarryView
from rondo_policies.common.columns import Axes, columns, norm

RINGS = 0.7, 1.6
"""The teammates round an evader are summed twice, with weights that fall by e over these distances, in metres."""


class RadialView(QuarryView):
    """What is learned of one neighbour then holds for all, whichever way they lie. All are `columns`."""

    def __init__(self, readings: Readings, turn: Axes, focus: Tensor, drive: Drive) -> None:
        super().__init__(readings, turn, focus, drive)
        mates, velocity, self._mates_present = columns(readings["teammates"]).split([2, 2, 1])
        self._mates, self._mates_velocity = turn(mates), turn(velocity) / drive.max_speed
        towards, self._to_walls = columns(readings["walls"]).split([2, 1])
        self._towards_walls = turn(towards)
        odometry = columns(readings["odometry"]) / drive.max_speed
        self._own_velocity = turn(odometry if drive.holonomic else torch.cat([odometry[:1], 0 * odometry[:1]]))

    def members(self, name: str, offset: Tensor, detail: Tensor, present: Tensor) -> Tensor:
        distance = norm(offset).clamp(min=1e-4)
        bearing, to_focus = offset / distance, self._quarry[:1].expand_as(distance)
        radial, weight = Axes(bearing), present / (distance + REACH)
        parts = [bearing, distance / LENGTH, 2 * torch.exp(distance / -REACH), radial(self._own_velocity)]
        if name == "opponents":
            parts += [radial(detail), torch.exp((to_focus - distance).clamp(max=0) / REACH)]
            parts += self._round_each(offset, radial)
        elif name == "teammates":
            parts += [radial(detail), norm(detail), *self.of_others(offset), torch.exp(-to_focus)]
        else:
            parts += [detail, torch.exp(-to_focus)]
        return torch.cat([*parts, weight / (weight.sum(1, keepdim=True) + 1e-6)]) * present

    def _round_each(self, evaders: Tensor, radial: Axes) -> list[Tensor]:
        """For each evader: on which side the walls and the teammates are, how many, and how those move."""
        away = self._mates[:, :, None] - evaders[:, None]  # [column, teammate, evader, robot]
        distance = norm(away).clamp(min=1e-3)
        side, velocity = away / distance, self._mates_velocity[:, :, None]
        parts = []
        for ring in RINGS:
            weight = torch.exp(distance / -ring) * (self._mates_present[:, :, None] * (1.5 / ring))
            lopsided = radial((side * weight).sum(1))
            parts += [lopsided, norm(lopsided), weight.sum(1) / 2]
        motion = velocity * weight
        parts += [radial(motion.sum(1)) / 2, (motion * side).sum(1).sum(0, keepdim=True)]
        towards = self._towards_walls[:, :, None]
        room = self._to_walls[:, :, None] - (towards * evaders[:, None]).sum(0, keepdim=True)
        return [*parts, radial((towards * (2 * torch.exp(room.clamp(min=0) / -RINGS[0]))).sum(1))]
