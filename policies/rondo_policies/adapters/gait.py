"""The gait clock, the reference step that it can play, and the body's symmetry."""

import numpy as np
import torch
from torch import Tensor

from rondo_core.robot.drive import length
from rondo_core.robot.legs import Legs
from rondo_policies.common.constants import constant
from rondo_policies.common.vectors import axes
from rondo_sim.tasks.walk.clock import GaitClock, stepping

TEMPO = 0.3
"""The share by which a policy can hurry the clock of a prior, or slow it."""


class Gait(GaitClock):
    """A phase is a unit vector `[robot, 2]`. The left foot swings while its y is positive.

    The networks see and move the joints in modes: the sum of two twins, and their difference. A mirror negates the odd
    modes alone. Mirroring them while the right foot swings leaves one step to learn, in place of two.
    """

    def __init__(self, legs: Legs, period: float) -> None:
        super().__init__(legs, period)
        modes: list[np.ndarray] = []
        odd: list[bool] = []
        index = np.eye(len(legs.names))
        for joint in legs.joints:
            own = index[legs.names.index(joint.name)]
            if joint.twin:
                twin = joint.sign * index[legs.names.index(joint.twin)]
                modes, odd = [*modes, (own + twin) / 2**0.5, (own - twin) / 2**0.5], [*odd, False, True]
            else:
                modes, odd = [*modes, own], [*odd, joint.sign < 0]
        self.modes, self.odd = np.array(modes), np.array(odd)
        """`[mode, joint]`, orthonormal; and `[mode]`."""
        sides = ((1, 0), (0, 1))
        self._reference = np.array(
            [legs.pose(key, *side) for side in sides for key in ("lift", "forward", "aside", "turn")]
        )

    def tick(self, phase: Tensor, pace: Tensor, tempo: Tensor | None) -> Tensor:
        """Only the reference step has a `tempo`, and its clock stops with the feet."""
        angle = self.advance(pace)
        if tempo is not None:
            angle = angle * stepping(pace) * (1 + TEMPO * tempo.tanh())
        phase = (phase[:, None] @ axes(torch.cat([angle.cos(), -angle.sin()], -1)))[:, 0]
        return phase / length(phase)

    def reference(self, phase: Tensor, pace: Tensor) -> Tensor:
        """Offsets from the stance, `[robot, joint]`. Sideways and turning, the feet part and close, and never cross."""
        (along, lift), (forward, across) = phase.split(1, -1), pace.split([1, 2], -1)
        lift, apart = lift * stepping(pace), across.abs() - across * along
        waves = torch.cat([lift.relu(), -forward * along, apart, (-lift).relu(), forward * along, apart], -1)
        return waves @ constant(self._reference, waves)


def swinging(phase: Tensor) -> Tensor:
    """1 for the left foot and -1 for the right, `[robot, 1]`."""
    return torch.where(phase[:, 1:] < 0, -1.0, 1.0)


def freedoms(legs: Legs) -> np.ndarray:
    """Of each mode. A spec that gives none leaves all free."""
    given = np.abs(legs.pose("freedom"))
    return given if given.any() else np.ones_like(given)
