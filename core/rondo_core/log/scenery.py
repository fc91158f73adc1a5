"""How one simulated episode looked to its cameras, so that a video can show the same."""

from typing import Annotated, Literal

from pydantic import Field

from rondo_core.settings import Settings

Level = Annotated[float, Field(ge=0, le=1)]
Rgb = tuple[Level, Level, Level]
Length = Annotated[float, Field(gt=0, le=1e4)]
MOST_FITTINGS = 2000


class Fitting(Settings):
    """A thing that stays put, such as a side of a goal."""

    shape: Literal["ellipsoid", "cylinder", "box"]
    position: tuple[float, float, float]
    orientation: tuple[float, float, float, float]
    """w, x, y, z"""
    half_size: tuple[Length, Length, Length]
    colour: Rgb


class SceneryRecord(Settings):
    room: str
    """As the recipe names it."""
    enlarge: float = Field(gt=0, le=10)
    floor: Rgb | None
    lines: tuple[Rgb, Length] | None
    """Their colour and their width."""
    colours: dict[str, Rgb]
    """Of each object, of `obstacles`, and of `blue_jersey` and `red_jersey`."""
    patches: dict[str, tuple[Rgb, Level]]
    """For a ball: their colour, and the share of it that they cover."""
    fittings: tuple[Fitting, ...] = Field(max_length=MOST_FITTINGS)
