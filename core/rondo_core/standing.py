"""When a humanoid stands and when it has fallen, on numpy arrays or torch tensors. Between the two it is neither.

`upright` is the cosine of the trunk's lean, and `height` is the trunk's as a share of that in the stance.
"""

import math

from rondo_core.tracking import Array

STANDING_TILT, FALLEN_TILT = 0.3, 0.8
"""In radians."""


def standing(upright: Array, height: Array) -> Array:
    return (upright > math.cos(STANDING_TILT)) & (height > 0.9)


def fallen(upright: Array, height: Array) -> Array:
    return (upright < math.cos(FALLEN_TILT)) | (height < 0.5)
