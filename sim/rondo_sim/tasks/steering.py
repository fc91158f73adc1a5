"""What scripted players share: a fan of directions, how soon each is blocked, and driving along one.

Arrays are `native`, and their last axis is over all the robots of all the worlds. A nearness is one over the
distance that a robot can go: unlike that, it is simply 0 where nothing is in the way, which spares a slow `where`.
"""

import math

import torch
from array_api_compat import array_namespace

from rondo_core.robot.spec import Drive
from rondo_core.tracking import Array
from rondo_sim.common.arrays import native

DIRECTIONS = 24
FAR = 100.0


class Fan:
    """Directions around a robot, `[direction, 1]`, each driven forwards or in reverse, whichever turns less."""

    def __init__(self, drive: Drive, radius: float, device: torch.device) -> None:
        self.radius = radius
        angle = torch.arange(DIRECTIONS, device=device)[:, None] * (2 * math.pi / DIRECTIONS)
        turn, twists = drive.head_for(angle)
        self.turn = native(turn.abs())
        """The angle to turn through."""
        self.axes, self.twists = native(torch.cat([angle.cos(), angle.sin()], 1)), native(twists)
        self._xp = array_namespace(self.turn)

    def along(self, vectors: Array) -> Array:
        """The part along each direction, `[..., direction, robot]`, of vectors `[..., robot]` in the robots' frames."""
        return self.axes @ self._xp.stack([vectors.real, vectors.imag], axis=-2)

    def in_arena(self, heading: Array) -> Array:
        """The directions' x and y in the arena's frame, `[2, direction, robot]`."""
        return self.along(self._xp.stack([heading.conj(), 1j * heading.conj()]))

    def walls(self, position: Array, directions: Array, halves: Array) -> Array:
        """Their nearness `[direction, robot]`, given the directions `in_arena` and half its sides, `[2, robot]`."""
        xp, nearness = self._xp, []
        for half, place, rate in zip(halves, (position.real, position.imag), directions, strict=True):
            ahead, behind = ((half - self.radius + each).clip(min=1e-3) for each in (-place, place))
            nearness.append(xp.maximum(rate / ahead, rate / -behind))
        return xp.maximum(*nearness)

    def discs(self, centres: Array, radius: float, present: Array) -> Array:
        """The nearness of discs `[disc, robot]` in the robots' frames. There must be at least one."""
        xp, along = self._xp, self.along(centres)
        # A ray meets a circle at two distances, whose product is the same in every direction.
        product = xp.where(present, abs(centres) ** 2 - (radius + self.radius) ** 2, FAR**4).clip(min=1e-12)[:, None]
        further = along + xp.sqrt(abs(along * along - product))
        return xp.max(further / product * (along > xp.sqrt(product)), axis=0)

    def free(self, nearness: Array) -> Array:
        return 1 / nearness.clip(1 / FAR, math.inf)

    def drive(self, score: Array) -> Array:
        """The twist `[robot, column]` that follows each robot's best direction of `score`, `[direction, robot]`."""
        return self.twists[score.argmax(0)]
