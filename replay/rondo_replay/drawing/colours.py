"""The video's colours."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np
from PIL import Image

Colour = tuple[int, int, int]

BACKDROP = (13, 17, 26)
FLOOR = (25, 32, 46)
GRID = (34, 43, 60)
STONE = (66, 79, 103)
STEEL = (139, 153, 178)
WHITE = (240, 244, 250)
GOLD = (255, 209, 102)
TEAMS = ((77, 163, 255), (255, 99, 99))
JERSEYS = ((36, 112, 245), (235, 52, 60))
"""The teams' colours on a robot in 3-D: deeper, because the light pales them."""
BALL_COLOUR, BOX_COLOUR = (255, 140, 40), (184, 135, 77)
SAMPLED_COLOURS = 72


def mix(under: Colour, over: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(under, over, strict=True))
    return red, green, blue


def palette(ground: tuple[Colour, ...]) -> list[Colour]:
    """Under 256 colours that cover a frame: the ground's, the bright ones, and blends at edges and in fades."""
    bright = (STEEL, WHITE, GOLD, *TEAMS)
    blends = [mix(ground[0], colour, step / 20) for colour in bright for step in range(1, 20)]
    blends += [mix(BACKDROP, colour, step / 8) for colour in bright for step in range(1, 8)]
    blends += [mix(*pair, step / 6) for pair in combinations((STONE, *bright), 2) for step in range(1, 6)]
    return [BACKDROP, *ground, STONE, *bright, *blends]


def sampled_palette(pictures: Iterable[Image.Image]) -> list[Colour]:
    """The captions' and the robots' colours, and some that cover the rest. The fewer, the smaller a GIF is."""
    lit = [mix((0, 0, 0), jersey, step / 8) for jersey in JERSEYS for step in range(3, 9)]
    greys = [mix((0, 0, 0), (250, 252, 255), (step / 14) ** 1.4) for step in range(2, 15)]
    return [BACKDROP, WHITE, GOLD, *TEAMS, *lit, *greys, *covering(pictures, SAMPLED_COLOURS)]


def covering(pictures: Iterable[Image.Image], most: int) -> list[Colour]:
    pixels = np.concatenate([np.asarray(each.convert("RGBA")).view(np.uint32).ravel()[::3] for each in pictures])
    colours, counts = np.unique(pixels, return_counts=True)
    # Counted in full, the grass would leave no shades for the robots.
    weighted = np.repeat(colours, np.sqrt(counts).astype(int)).view(np.uint8).reshape(1, -1, 4)[..., :3]
    shades = Image.fromarray(weighted).quantize(most).getpalette() or []
    return list(zip(shades[::3], shades[1::3], shades[2::3], strict=True))[:most]
