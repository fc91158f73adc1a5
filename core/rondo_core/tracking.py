"""Velocities from stamped poses. A test holds the simulator's kernel to this.

Planar vectors are complex numbers, x + iy, so that turning one is a product.
"""

from dataclasses import dataclass
from typing import Any

from array_api_compat import array_namespace

Array = Any
"""A numpy array or a torch tensor."""

SMOOTHING_SECONDS = 0.05
FORGET_SECONDS = 1.0


@dataclass(frozen=True)
class Tracks:
    """What is known of some bodies, in the arena's frame. Every field is `[..., body]`."""

    position: Array
    """Complex, in metres."""
    heading: Array
    """Complex, of unit length."""
    velocity: Array
    """Complex, in m/s."""
    stamp: Array
    """When the pose was measured, in seconds; -inf for a body that was never seen."""

    def own_velocity(self) -> Array:
        """`[..., body, 2]`, each in its own frame: the odometry of a robot that has no wheels to count."""
        velocity = self.velocity * self.heading.conj()
        return array_namespace(velocity).stack([velocity.real, velocity.imag], axis=-1)

    def update(self, position: Array, heading: Array, stamp: Array) -> "Tracks":
        """Take in each body's latest pose, once a control period.

        A pose that is not finite, or no newer than its track, changes nothing. After a long gap the
        velocity starts again from zero.
        """
        xp = array_namespace(position)
        news = (stamp > self.stamp) & xp.isfinite(position) & xp.isfinite(heading)
        position = xp.where(news, position, self.position)
        gap = xp.where(news, stamp, 0.0) - xp.where(news, self.stamp, 0.0)
        continuous = gap < FORGET_SECONDS
        gap = xp.where(continuous, gap, 0.0)
        # A first-order low-pass over the finite difference, in a form that is safe as the gap goes to zero.
        travel = position - self.position + SMOOTHING_SECONDS * self.velocity
        return Tracks(
            position=position,
            heading=xp.where(news, heading, self.heading),
            velocity=travel * (continuous / (gap + SMOOTHING_SECONDS)),
            stamp=xp.where(news, stamp, self.stamp),
        )
