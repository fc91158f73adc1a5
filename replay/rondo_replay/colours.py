"""The video's colours."""

from itertools import combinations

Colour = tuple[int, int, int]

BACKDROP = (13, 17, 26)
FLOOR = (25, 32, 46)
GRID = (34, 43, 60)
STONE = (66, 79, 103)
STEEL = (139, 153, 178)
WHITE = (240, 244, 250)
GOLD = (255, 209, 102)
TEAMS = ((77, 163, 255), (255, 99, 99))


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
