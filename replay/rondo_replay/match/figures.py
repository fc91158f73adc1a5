"""How a figure is rounded and worded, so that every game's read alike."""

from typing import Any

Figures = dict[str, Any]
"""Part of the JSON, whose keys are public."""


def rounded(value: float) -> float:
    return round(float(value), 3) + 0.0  # Never -0.0.


def ratio(amount: float, per: float) -> float | None:
    return rounded(amount / per) if per else None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"
