"""Pictures to paste: a robot from above, and a label."""

import cmath
import math
from functools import lru_cache
from typing import Literal

from PIL import Image, ImageDraw, ImageFont

from rondo_replay.drawing.colours import BACKDROP, STEEL, WHITE, Colour, mix

HEADINGS = 180
SCANNER = -0.2
"""How far ahead of a robot's centre its scanner is, in radii."""
Build = Literal["wheels", "rotors", "disc"]


def stamp(picture: Image.Image, sprite: Image.Image, centre: complex) -> None:
    picture.paste(sprite, (round(centre.real - sprite.width / 2), round(centre.imag - sprite.height / 2)), sprite)


def robot_sprite(build: Build, colour: Colour, radius: float, heading: complex) -> Image.Image:
    """An RGBA square with the robot at its centre. `radius` is in pixels, and `heading` has y up."""
    return _turned(build, colour, round(radius), round(cmath.phase(heading) / math.tau * HEADINGS) % HEADINGS)


@lru_cache(maxsize=256)
def label_sprite(text: str, ink: Colour, paper: Colour | None, height: int) -> Image.Image:
    """RGBA text with round ends, `height` pixels high. One digit makes a disc."""
    font = ImageFont.load_default(1.5 * height if text.isdigit() else 1.2 * height)
    width = max(height, round(font.getlength(text) / 2 + (0.15 if text.isdigit() else 1) * height))
    sprite = Image.new("RGBA", (2 * width, 2 * height), (*(paper or ink), 0))
    pen = ImageDraw.Draw(sprite)
    if paper:
        pen.rounded_rectangle([0, 0, 2 * width - 1, 2 * height - 1], height, paper)
    # The font has no bold, so a stroke stands in for it.
    pen.text((width, height), text, ink, font, "mm", stroke_width=height / 40)
    return sprite.reduce(2)


@lru_cache(maxsize=8 * HEADINGS)
def _turned(build: Build, colour: Colour, radius: int, turn: int) -> Image.Image:
    upright = _upright(build, colour, radius)
    return upright.rotate(turn * 360 / HEADINGS, Image.Resampling.BILINEAR)


@lru_cache(maxsize=16)
def _upright(build: Build, colour: Colour, radius: int) -> Image.Image:
    """A robot that faces +x."""
    unit, half = 2 * radius, 2 * math.ceil(radius * 1.15)
    sprite = Image.new("RGBA", (2 * half, 2 * half))
    pen = ImageDraw.Draw(sprite)

    def at(*places: complex) -> list[tuple[float, float]]:
        return [(half + unit * place.real, half + unit * place.imag) for place in places]

    if build == "rotors":
        for hub in (0.52 + 0.52j, 0.52 - 0.52j, -0.52 + 0.52j, -0.52 - 0.52j):
            pen.circle(at(hub)[0], unit * 0.42, mix(colour, BACKDROP, 0.6), colour, round(unit * 0.12))
            pen.line(at(0, hub), colour, round(unit * 0.16))
        pen.polygon(at(0.42, -0.26 - 0.26j, -0.26 + 0.26j), WHITE)
    elif build == "disc":
        pen.circle(at(0)[0], unit, colour, BACKDROP, round(unit * 0.05))
        pen.circle(at(0)[0], unit * 0.3, mix(colour, BACKDROP, 0.75))
    else:  # Two wheels, a deck, a scanner and an arrow.
        for side in (-0.79j, 0.79j):
            pen.rounded_rectangle(at(side - 0.4 - 0.14j, side + 0.4 + 0.14j), unit * 0.1, STEEL)
        pen.rounded_rectangle(at(-0.8 - 0.68j, 0.8 + 0.68j), unit * 0.42, colour, BACKDROP, round(unit * 0.05))
        pen.circle(at(SCANNER)[0], unit * 0.33, mix(colour, BACKDROP, 0.75))
        pen.circle(at(SCANNER)[0], unit * 0.11, colour)
        pen.polygon(at(0.66, 0.26 - 0.3j, 0.34, 0.26 + 0.3j), WHITE)
    return sprite.reduce(2)
