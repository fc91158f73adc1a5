"""The words over the picture: the score and the clock, and what has just happened."""

from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from rondo_core.rules import TEAM_NAMES
from rondo_replay.drawing.colours import BACKDROP, GOLD, TEAMS, WHITE, Colour
from rondo_replay.drawing.frames import Frame
from rondo_replay.drawing.sprite import label_sprite
from rondo_replay.games import game_of
from rondo_replay.games.soccer.view import note
from rondo_replay.games.solo import SoloReplay
from rondo_replay.match.match import Match

Cell = tuple[str, Colour, Colour, float]
"""Words, their colour, the colour behind them, and the least width as a multiple of the height."""


def caption(picture: Image.Image, match: Match, frame: Frame) -> None:
    height, game = picture.height // 16, game_of(match)
    cells: list[Cell]
    if isinstance(game, SoloReplay):
        cells = [(game.title.upper(), BACKDROP, TEAMS[0], 0), (f"{frame.clock:.1f} s", WHITE, BACKDROP, 2.4)]
        verdict = (game.success, BACKDROP, WHITE) if frame.winner == "blue" else (game.failure, BACKDROP, GOLD)
        words = verdict if frame.winner not in (None, "draw") else None
    else:
        blue, red = ((name.upper(), BACKDROP, colour, 2.3) for name, colour in zip(TEAM_NAMES, TEAMS, strict=True))
        minutes, seconds = divmod(int(frame.time - match.episodes[0].start), 60)
        score = f"{frame.score[0]} : {frame.score[1]}"
        cells = [blue, (score, BACKDROP, WHITE, 2.1), red, (f"{minutes}:{seconds:02}", WHITE, BACKDROP, 2.1)]
        words = note(match, frame)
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
