"""The strip under the arena: how many robots are in each state. It is also the key to their marks."""

from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from rondo_replay.drawing.colours import BACKDROP, STEEL, WHITE
from rondo_replay.drawing.marks import Count
from rondo_replay.drawing.topdown import MARGIN, OVERSAMPLING


class Tally:
    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size
        self.draw = lru_cache(maxsize=1)(self._draw)

    def _draw(self, counts: tuple[Count, ...]) -> Image.Image:
        """Each count has a column of its own, so that none moves as the numbers change."""
        width, height = (OVERSAMPLING * side for side in self._size)
        strip, margin = Image.new("RGB", (width, height), BACKDROP), OVERSAMPLING * MARGIN
        column = (width - 2 * margin) / max(len(counts), 4)
        em = min(0.5 * height, column / 8.5)
        pen, font, middle = ImageDraw.Draw(strip), ImageFont.load_default(em), 0.3 * height
        for place, count in enumerate(counts):
            left, number = margin + place * column, f"{count.number:,}"
            count.mark.draw(pen, complex(left + 0.35 * em, middle), 0.35 * em)
            pen.text((left + 1.1 * em, middle), number, WHITE, font, "lm")
            pen.text((left + 1.45 * em + font.getlength(number), middle), count.label, STEEL, font, "lm")
        return strip.reduce(OVERSAMPLING)
