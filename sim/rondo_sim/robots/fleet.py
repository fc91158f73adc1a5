"""Robots whose bodies may differ."""

from collections.abc import Callable, Sequence

import torch
from array_api_compat import array_namespace
from torch import Tensor

from rondo_core.robot.spec import Robot
from rondo_core.tracking import Array
from rondo_sim.common.arrays import native, tensor


class Fleet:
    def __init__(self, robots: Sequence[Robot], device: torch.device) -> None:
        self.robots, self.kinds = list(robots), list(dict.fromkeys(robots))
        self.radii = torch.tensor([robot.radius for robot in robots], device=device)
        self.largest = max((robot.radius for robot in robots), default=0.0)
        self._wheel_limits = {kind: kind.drive.limits.wheels for kind in self.kinds}
        self._masks = [
            (kind, torch.tensor([[each == kind] for each in robots], device=device)) for kind in self.kinds[1:]
        ]

    def each(self, work: Callable[[Robot], Array], at_any_speed: bool = False) -> Array:
        """`work` gives `[world, robot, column]` as if all were of one kind. Each robot gets its own kind's.

        With `at_any_speed`, it gives the same for kinds that differ only in their top speed.
        """
        values = work(self.kinds[0])
        for kind, mask in self._masks:
            if not (at_any_speed and kind.name == self.kinds[0].name):
                values = array_namespace(values).where(
                    mask if isinstance(values, Tensor) else native(mask), work(kind), values
                )
        return values

    def slowed(self, commands: Tensor) -> Tensor:
        """Commands `[world, robot, column]`, each twist slowed along its arc until its robot's wheels can follow it."""
        if not any(self._wheel_limits.values()):
            return commands
        asked = native(commands)

        def slow(robot: Robot) -> Array:
            limit = self._wheel_limits[robot]
            return limit.slow(asked) if limit else asked

        return tensor(self.each(slow))

    def twists(self, wheel_speeds: Array) -> Tensor:
        """`[world, robot, 2]`, from `[world, body, 2]`."""
        return tensor(
            self.each(lambda robot: robot.mover.twist(wheel_speeds[:, : len(self.robots)]), at_any_speed=True)
        )
