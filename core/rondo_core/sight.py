"""Short sight, which walls and boxes block. It takes numpy arrays or torch tensors, and points as x + iy."""

from dataclasses import dataclass
from typing import NamedTuple

from array_api_compat import array_namespace

from rondo_core.tracking import Array


class Screens(NamedTuple):
    """Rectangles that nobody sees through, each `[world, screen]`. One of no size hides nothing."""

    centre: Array
    heading: Array
    half: Array
    """Half the length, and half the width."""


@dataclass(frozen=True)
class SightLines:
    range: float
    """From centre to centre, in metres."""

    def sees(self, viewers: Array, targets: Array, screens: Screens) -> Array:
        """From `[world, viewer]` and `[world, viewer or 1, target]`, who sees whom: `[world, viewer, target]`.

        By the separating axis theorem, a line misses a rectangle if they lie apart along a side of that, or across it.
        """
        xp, one, other = array_namespace(viewers), viewers[:, :, None], targets
        centre, heading, half = (each[:, None, None] for each in screens)
        middle = ((one + other)[..., None] / 2 - centre) * heading.conj()
        way = (other - one)[..., None] / 2 * heading.conj()
        x, y = abs(way.real), abs(way.imag)
        clear = (abs(middle.real) >= half.real + x) | (abs(middle.imag) >= half.imag + y)
        clear = clear | (abs((middle * way.conj()).imag) >= half.real * y + half.imag * x)
        return xp.all(clear, axis=-1) & (abs(other - one) <= self.range)
