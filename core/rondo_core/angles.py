"""Angles that users write."""

import math
from typing import Annotated

from pydantic import AfterValidator


def in_radians(yaw: float) -> float:
    """Raises a ValueError for one that is plainly in degrees."""
    if abs(yaw) > math.tau:
        raise ValueError(f"its yaw of {yaw:g} is over a full turn; give it in radians")
    return yaw


Yaw = Annotated[float, AfterValidator(in_radians)]
