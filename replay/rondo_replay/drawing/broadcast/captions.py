"""The words over the picture: the score and the clock, and what has just happened."""

from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from rondo_replay.drawing.colours import Colour
from rondo_replay.drawing.sprite import label_sprite

Note = tuple[str, Colour, Colour]
"""Words, their colour, and the colour behind them."""
Cell = tuple[str, Colour, Colour, float]
"""The same, and the least width as a multiple of the height."""


def caption(picture: Image.Image, cells: list[Cell], words: Note | None) -> None:
    height = picture.height // 16
    bar = _bar(tuple(cells), height)
    picture.paste(bar, (height * 2 // 3, height * 2 // 3), bar)
    if words:
        sprite = label_sprite(*words, height=picture.height // 11)
        picture.paste(sprite, ((picture.width - sprite.width) // 2, picture.height - 3 * sprite.height // 2), sprite)


@lru_cache(maxsize=2)
def _bar(cells: tuple[Cell, ...], height: int) -> Image.Image:
    font, tall = ImageFont.load_default(1.1 * height), 2 * height
    widths = [round(max(least * tall, font.getlength(words) + 0.7 * tall)) for words, *_, least in cells]
    bar, left = Image.new("RGB", (sum(widths), tall)), 0
    pen = ImageDraw.Draw(bar)
    for (words, ink, paper, _), width in zip(cells, widths, strict=True):
        pen.rectangle((left, 0, left + width, tall), paper)
        pen.text((left + width / 2, height), words, ink, font, "mm", stroke_width=height / 36)
        left += width
    outline = Image.new("L", bar.size)
    ImageDraw.Draw(outline).rounded_rectangle((0, 0, bar.width - 1, tall - 1), tall / 5, 255)
    bar.putalpha(outline)
    return bar.reduce(2)
