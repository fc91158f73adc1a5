"""The prior `gaze`: a humanoid points its camera at the ball, or all about while it has lost it."""

import math

import torch
from torch import Tensor

from rondo_core.camera import Camera
from rondo_core.robot.drive import length
from rondo_core.robot.legs import Legs
from rondo_policies.common.constants import constant
from rondo_policies.common.vectors import axes, bearing
from rondo_policies.config.priors import Gaze


class GazeReference:
    """Its clock is a unit vector `[robot, 2]`, which goes round once in a search."""

    def __init__(self, legs: Legs, camera: Camera, ball_radius: float, period: float, prior: Gaze) -> None:
        self._prior, self._pitch = prior, camera.pitch
        self._drop = legs.height + camera.position[2] - ball_radius
        angle = 2 * math.pi * period / prior.search_seconds
        self._tick = math.cos(angle), -math.sin(angle)

    def tick(self, clock: Tensor) -> Tensor:
        return bearing(clock @ axes(constant(self._tick, clock)))

    def angles(self, action: Tensor, ball: Tensor, uncertainty: Tensor, clock: Tensor) -> Tensor:
        """Pan and tilt `[robot, 2]`, for a ball that is believed to be at that point in the robot's frame."""
        prior, (x, y), (cos, sin) = self._prior, bearing(ball).split(1, -1), clock.split(1, -1)
        pan = 2 * y / (1.15 + x)  # About the ball's bearing, but with no jump as it passes behind.
        dip = (torch.atan(self._drop / length(ball).clamp(min=0.1)) - prior.low_in_view).clamp(min=prior.least_dip)
        following = torch.cat([pan.clamp(-prior.widest_pan, prior.widest_pan), self._pitch - dip], -1)
        sweep_dip = prior.least_dip + prior.search_dip * (-cos).relu().square()
        searching = torch.cat([prior.search_pan * sin, self._pitch - sweep_dip], -1)
        lost = ((uncertainty - prior.unsure) / (prior.lost - prior.unsure)).clamp(0, 1)
        return torch.lerp(following, searching, lost) + prior.reach * action
