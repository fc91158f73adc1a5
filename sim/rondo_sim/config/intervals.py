"""Settings written as [low, high]."""

from typing import Annotated

from pydantic import AfterValidator, Field


def ascending(interval: tuple[float, float]) -> tuple[float, float]:
    if interval[0] > interval[1]:
        raise ValueError(f"should be [low, high], as in {sorted(interval)}")
    return interval


Factor = Annotated[float, Field(ge=0.05, le=20)]
Seconds = Annotated[float, Field(ge=0, le=1)]
Factors = Annotated[tuple[Factor, Factor], AfterValidator(ascending)]
Delays = Annotated[tuple[Seconds, Seconds], AfterValidator(ascending)]
