"""The drivers of a simulation's robots, which stand between a command and the wheels."""

import torch
from torch import Tensor

from rondo_core.robot.differential import DifferentialDrive
from rondo_sim.common.arrays import native, surely_none, tensor
from rondo_sim.robots.fleet import Fleet


class Drivers:
    """Keeps the goal that each wheel's servo last accepted. A robot whose spec has no `driver` obeys exactly."""

    def __init__(self, fleet: Fleet, worlds: int, device: torch.device) -> None:
        self._goals = torch.zeros(worlds, len(fleet.robots), 2, device=device)
        self._kinds = []
        for kind in fleet.kinds:
            if isinstance(kind.drive, DifferentialDrive) and kind.drive.driver:
                robots = [index for index, robot in enumerate(fleet.robots) if robot == kind]
                in_a_row = robots[-1] - robots[0] + 1 == len(robots)  # A slice copies nothing.
                index = slice(robots[0], robots[-1] + 1) if in_a_row else native(torch.tensor(robots, device=device))
                self._kinds.append((kind.drive, kind.drive.driver, index))

    def send(self, commands: Tensor) -> Tensor:
        """From commands `[world, robot, ...]` to those that the goals which the servos now hold amount to."""
        if not self._kinds:
            return commands
        obeyed, held = native(commands.to(self._goals.dtype, copy=True)), native(self._goals)
        for drive, driver, robots in self._kinds:
            goals = tensor(driver.goals(native(commands)[:, robots])).to(self._goals.dtype)
            held[:, robots] = driver.accept(native(goals), held[:, robots])
            obeyed[:, robots] = drive.twist(held[:, robots] / drive.wheel_radius)
        return tensor(obeyed)

    def reset(self, robots: Tensor) -> None:
        """The servos of a mask `[world, robot or 1]` have a goal of zero, as when they are switched on."""
        if self._kinds and not surely_none(robots):
            self._goals.masked_fill_(robots[..., None], 0)
