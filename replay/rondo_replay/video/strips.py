"""The strips above and below the arena. Each is drawn again only when it changes, and must not be drawn on."""

from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from rondo_replay.drawing.colours import BACKDROP, STEEL, TEAMS, WHITE, Colour
from rondo_replay.drawing.marks import Count
from rondo_replay.drawing.topdown import MARGIN, OVERSAMPLING

_font = lru_cache(ImageFont.load_default)


@lru_cache(maxsize=1)
def scoreboard(
    size: tuple[int, int], label: str, ink: Colour, score: tuple[int, int] | None, clock: str
) -> Image.Image:
    strip, (width, height) = Image.new("RGB", size, BACKDROP), size
    small, large = (_font(round(height * share)) for share in (0.38, 0.62))
    pen, baseline = ImageDraw.Draw(strip), height * 0.85
    pen.text((MARGIN, baseline), label, ink, small, "ls")
    pen.text((width - MARGIN, baseline), clock, WHITE, small, "rs")
    if score:
        pen.text((width / 2, baseline), ":", STEEL, large, "ms")
        for side, anchor, points, colour in zip((-1, 1), ("rs", "ls"), score, TEAMS, strict=True):
            pen.text((width / 2 + side * height / 4, baseline), str(points), colour, large, anchor)
    return strip


@lru_cache(maxsize=1)
def tally(size: tuple[int, int], counts: tuple[Count, ...]) -> Image.Image:
    """Also the key to the robots' marks. Each count has a column of its own, so that none moves as numbers change."""
    width, height = (OVERSAMPLING * side for side in size)
    strip, margin = Image.new("RGB", (width, height), BACKDROP), OVERSAMPLING * MARGIN
    column = (width - 2 * margin) / max(len(counts), 4)
    em = min(0.5 * height, column / 8.5)
    pen, font, middle = ImageDraw.Draw(strip), _font(em), 0.3 * height
    for place, count in enumerate(counts):
        left, number = margin + place * column, f"{count.number:,}"
        count.mark.draw(pen, complex(left + 0.35 * em, middle), 0.35 * em)
        pen.text((left + 1.1 * em, middle), number, WHITE, font, "lm")
        pen.text((left + 1.45 * em + font.getlength(number), middle), count.label, STEEL, font, "lm")
    return strip.reduce(OVERSAMPLING)
