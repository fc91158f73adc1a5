"""A sketch of where a humanoid points its camera: at the ball, or all about while it has lost it."""

import math

import numpy as np
import torch
from torch import Tensor

from rondo_core.camera import Camera
from rondo_policies.constants import constant
from rondo_policies.focus import axes, bearing, length
from rondo_sim.legs.spec import Legs

GAZE_SIZE = 2
REACH = 0.5
"""An action of 1 turns the head this far from the sketch, in radians."""
WIDEST_PAN = 1.4
LEAST_DIP, LOW_IN_VIEW = 0.22, 0.2
"""It looks at least this far down, and this far above the ball, so that the goals stay long in view."""
SEARCH_SECONDS, SEARCH_PAN, SEARCH_DIP = 3.0, 1.2, 0.55
"""A search looks far on the way to the left, and this much nearer its feet on the way back."""
UNSURE, LOST = 0.55, 0.85
"""From the first doubt about the ball to the second, following it gives way to searching."""


class Gaze:
    """Its clock is a unit vector `[robot, 2]`."""

    def __init__(self, legs: Legs, camera: Camera, ball_radius: float, period: float) -> None:
        assert camera.neck is not None
        self._drop, self._pitch = legs.height + camera.position[2] - ball_radius, camera.pitch
        self._tick = math.cos(angle := 2 * math.pi * period / SEARCH_SECONDS), -math.sin(angle)
        self.joints = np.eye(len(legs.names))[[legs.names.index(name) for name in (camera.neck.pan, camera.neck.tilt)]]
        """`[pan and tilt, joint]`"""

    def tick(self, clock: Tensor) -> Tensor:
        return bearing(clock @ axes(constant(self._tick, clock)))

    def angles(self, action: Tensor, ball: Tensor, doubt: Tensor, clock: Tensor) -> Tensor:
        """Pan and tilt `[robot, 2]`, for a ball that is believed to be at that point in the robot's frame."""
        (x, y), (cos, sin) = bearing(ball).split(1, -1), clock.split(1, -1)
        pan = 2 * y / (1.15 + x)  # About the ball's bearing, but with no jump as it passes behind.
        dip = (torch.atan(self._drop / length(ball).clamp(min=0.1)) - LOW_IN_VIEW).clamp(min=LEAST_DIP)
        following = torch.cat([pan.clamp(-WIDEST_PAN, WIDEST_PAN), self._pitch - dip], -1)
        searching = torch.cat([SEARCH_PAN * sin, self._pitch - LEAST_DIP - SEARCH_DIP * (-cos).relu().square()], -1)
        return torch.lerp(following, searching, ((doubt - UNSURE) / (LOST - UNSURE)).clamp(0, 1)) + REACH * action

    def upwards(self, up: Tensor, angles: Tensor) -> Tensor:
        """From the trunk's frame into the head's, given its pan and tilt."""
        (x, y, z), (cos_pan, cos_tilt), (sin_pan, sin_tilt) = (v.split(1, -1) for v in (up, angles.cos(), angles.sin()))
        x, y = cos_pan * x + sin_pan * y, cos_pan * y - sin_pan * x
        return torch.cat([cos_tilt * x + sin_tilt * z, y, cos_tilt * z - sin_tilt * x], -1)
