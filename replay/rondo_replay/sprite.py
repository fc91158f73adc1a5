"""A robot from above, as a picture to paste."""

import cmath
import math
from functools import lru_cache

from PIL import Image, ImageDraw

from rondo_replay.colours import BACKDROP, STEEL, WHITE, Colour, mix

HEADINGS = 180


def robot_sprite(colour: Colour, radius: float, heading: complex) -> Image.Image:
    """An RGBA square with the robot at its centre. `radius` is in pixels, and `heading` has y up."""
    return _turned(colour, round(radius), round(cmath.phase(heading) / math.tau * HEADINGS) % HEADINGS)


@lru_cache(maxsize=3 * HEADINGS)
def _turned(colour: Colour, radius: int, turn: int) -> Image.Image:
    upright = _upright(colour, radius)
    return upright.rotate(turn * 360 / HEADINGS, Image.Resampling.BILINEAR)


@lru_cache(maxsize=16)
def _upright(colour: Colour, radius: int) -> Image.Image:
    """A differential-drive robot that faces +x: two wheels, a deck, a scanner and an arrow."""
    unit, half = 2 * radius, 2 * math.ceil(radius * 1.15)
    sprite = Image.new("RGBA", (2 * half, 2 * half))
    pen = ImageDraw.Draw(sprite)

    def at(*places: complex) -> list[tuple[float, float]]:
        return [(half + unit * place.real, half + unit * place.imag) for place in places]

    for side in (-0.79j, 0.79j):
        pen.rounded_rectangle(at(side - 0.4 - 0.14j, side + 0.4 + 0.14j), unit * 0.1, STEEL)
    pen.rounded_rectangle(at(-0.8 - 0.68j, 0.8 + 0.68j), unit * 0.42, colour, BACKDROP, round(unit * 0.05))
    pen.circle(at(-0.2)[0], unit * 0.33, mix(colour, BACKDROP, 0.75))
    pen.circle(at(-0.2)[0], unit * 0.11, colour)
    pen.polygon(at(0.66, 0.26 - 0.3j, 0.34, 0.26 + 0.3j), WHITE)
    return sprite.reduce(2)
