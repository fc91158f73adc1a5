"""How a figure is rounded and worded, so that every game's read alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np

Figures = dict[str, Any]
"""Part of the JSON, whose keys are public."""


def rounded(value: float) -> float:
    return round(float(value), 3) + 0.0  # Never -0.0.


def mean(values: Sequence[float] | np.ndarray) -> float | None:
    """None if there are none."""
    return ratio(np.sum(values), np.size(values))


def ratio(amount: float, per: float) -> float | None:
    return rounded(amount / per) if per else None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith(('s', 'ch')) else 's'}"


def counts(**numbers: int | None) -> list[str]:
    """Each that is not zero or unknown, with its keyword as the noun: `guard_stop=2` gives "2 guard stops"."""
    return [counted(number, noun.replace("_", " ")) for noun, number in numbers.items() if number]
