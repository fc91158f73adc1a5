"""The prior `getup`: a reference motion for getting up, and the clock that plays it."""

import numpy as np
import torch
from torch import Tensor

from rondo_core.robot.legs import Legs
from rondo_policies.adapters.gait import TEMPO
from rondo_policies.common.constants import constant
from rondo_policies.config.priors import GetUp

BEGUN = 1e-3


class GetUpReference:
    """A clock `[robot, 1]` counts poses: upwards from the front, downwards from the back, and 0 where none applies.

    Left to itself, a learner sits up or kneels, and stays so. From a reference it has only to learn corrections.
    """

    def __init__(self, legs: Legs, period: float, prior: GetUp) -> None:
        self._prior = prior
        self._rate, self._poses = period / legs.rise_seconds, legs.rises() - legs.pose("stance")
        self._count = self._poses.shape[1]

    def follow(self, clock: Tensor, up: Tensor, down: Tensor) -> Tensor:
        forward, left, _ = up.split(1, -1)
        anew = (
            (clock == 0)
            | (clock.abs() > self._count + self._prior.patience)
            | (forward * clock.sign() > self._prior.lying)
        )
        clock = torch.where(anew, torch.where(forward < 0, BEGUN, -BEGUN), clock)
        return torch.where(left.abs() > self._prior.lying, 0.0, clock * down)  # From its side it must first roll over.

    def tick(self, clock: Tensor, tempo: Tensor) -> Tensor:
        return clock + clock.sign() * self._rate * (1 + TEMPO * tempo.tanh())

    def features(self, clock: Tensor) -> Tensor:
        """`[robot, 2]`, and zeros at rest."""
        return torch.cat([clock.sign(), clock.abs() * (4 / self._count) - 2 * clock.sign().abs()], -1)

    def reference(self, clock: Tensor) -> Tensor:
        """Offsets from the stance, `[robot, joint]`: straight from each pose to the next, and at last to the stance."""
        near = (1 - (clock.abs() - constant(np.arange(self._count), clock)).abs()).relu()
        weights = torch.cat([near * clock.sign().relu(), near * (-clock.sign()).relu()], -1)
        return weights @ constant(np.concatenate(self._poses), clock)
