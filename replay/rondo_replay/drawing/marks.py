"""The small signs that stand for robots in a swarm, and in the key under any arena."""

from dataclasses import dataclass
from typing import Literal

from PIL import ImageDraw

from rondo_replay.drawing.colours import WHITE, Colour


@dataclass(frozen=True)
class Mark:
    shape: Literal["dot", "ring", "cross"]
    colour: Colour

    def draw(self, pen: ImageDraw.ImageDraw, centre: complex, radius: float, weight: float = 0.3) -> None:
        x, y, width = centre.real, centre.imag, max(2, round(radius * weight))
        if self.shape == "dot":
            pen.circle((x, y), radius, self.colour)
        elif self.shape == "ring":
            pen.circle((x, y), radius, None, self.colour, width)
        else:
            for lean in (-radius, radius):
                pen.line([(x - radius, y - lean), (x + radius, y + lean)], self.colour, width)


FAILED = Mark("cross", WHITE)


@dataclass(frozen=True)
class Count:
    """How many robots are in some state, and the sign that they have."""

    mark: Mark
    number: int
    label: str
