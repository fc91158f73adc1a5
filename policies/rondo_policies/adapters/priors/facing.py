"""The prior `facing`: which end of a robot leads, when only one end has a camera."""

import torch
from torch import Tensor

from rondo_core.robot.drive import length
from rondo_policies.common.vectors import bearing
from rondo_policies.config.priors import Facing


def facing(velocity: Tensor, focus: Tensor, prior: Facing) -> Tensor:
    """Steering takes whichever end is nearer to a course. Bend the course so that it takes the one that keeps the
    focus in front. Both are `[robot, 2]`, in the robot's frame."""
    course = bearing(velocity)
    gear = torch.where(course[:, :1] + prior.pull * (course * bearing(focus)).sum(-1, keepdim=True) < 0, -1.0, 1.0)
    return led_by(gear, velocity, prior.least_ahead)


def led_by(gear: Tensor | float, velocity: Tensor, least_ahead: float) -> Tensor:
    """A course that is bent so that steering takes the front where `gear` is 1, and the back where it is -1."""
    x, y = bearing(velocity).split(1, -1)
    ahead = gear * x
    bent = torch.cat([gear * ahead.clamp(min=least_ahead), y + (-ahead).relu() * torch.tanh(10 * y)], -1)
    return bearing(bent) * length(velocity)
