"""Soccer in the video: the pitch, the ball, shirt numbers, and notes of goals and restarts."""

from functools import lru_cache
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw

from rondo_core.rules import BALL, TEAM_NAMES
from rondo_replay.drawing.colours import BACKDROP, GOLD, STEEL, TEAMS, WHITE, Colour, mix
from rondo_replay.drawing.frames import Frame
from rondo_replay.drawing.sprite import SCANNER, label_sprite, stamp
from rondo_replay.drawing.topdown import MARGIN, OVERSAMPLING, Canvas, TopDown, xy
from rondo_replay.games.soccer.markings import Markings
from rondo_replay.match.episodes import Restart
from rondo_replay.match.match import Match
from rondo_replay.match.object_track import ObjectTrack

TURF, STRIPE, BORDER = (24, 66, 50), (28, 74, 56), (19, 48, 40)
CHALK = mix(TURF, WHITE, 0.6)
NETS = tuple(mix(BORDER, team, 0.25) for team in TEAMS)
STRIPES, MESHES = 10, 10
NOTE_SECONDS = 1.6
BALL_TRAIL_SECONDS, BALL_TRAIL_PERIOD = 3.0, 0.05
SMALLEST_BALL, NUMBERED_RADIUS = 3.5, 11.0
"""In pixels. A robot smaller than the second has its number beside it."""
MOST_NUMBERED = 40
"""Numbers beside more robots than this would hide the play."""


class PitchView(TopDown):
    ground = (TURF, STRIPE, BORDER, *NETS)
    hold_seconds = NOTE_SECONDS

    def __init__(self, match: Match, size: tuple[int, int]) -> None:
        super().__init__(match, size)
        self._markings, self._numbers = Markings(match), match.shirt_numbers()
        self._ball_radius = max(self._markings.pitch.rules.ball_radius * self._scale, SMALLEST_BALL * OVERSAMPLING)
        self._ball_in = lru_cache(maxsize=1)(lambda episode: ObjectTrack(match, match.episodes[episode - 1], BALL))

    def draw(self, frame: Frame) -> Image.Image:
        leg = self._ball_in(frame.episode).leg(frame.time)
        past = leg.between(frame.time - BALL_TRAIL_SECONDS, frame.time).thinned(BALL_TRAIL_PERIOD)
        # The ball's trail, which ends where it is now, and the age of each point.
        self._trail = np.append(past.position, leg.at(np.array([frame.time]))[0])
        self._ages = np.append(frame.time - past.time, 0.0)
        picture = super().draw(frame)
        if words := note(self._match, frame):
            sprite = label_sprite(*words, height=picture.width // 21)
            picture.paste(sprite, ((picture.width - sprite.width) // 2, MARGIN + sprite.height // 4), sprite)
        return picture

    def _draw_ground(self, pen: ImageDraw.ImageDraw, obstacles: list[complex]) -> None:
        markings, width = self._markings, 2 * OVERSAMPLING
        half = complex(*self._info.arena.size) * self._scale / 2
        pen.rectangle([xy(self._centre - half), xy(self._centre + half)], BORDER)
        low, high = self._pixels(markings.field)
        for number, (left, right) in enumerate(pairwise(np.linspace(low.real, high.real, STRIPES + 1))):
            pen.rectangle([left, low.imag, right, high.imag], STRIPE if number % 2 else TURF)
        # Pillow draws an outline inside its box, and a line's middle is what the rules measure to.
        outset = (1 + 1j) * width / 2
        pen.rectangle([xy(low - outset), xy(high + outset)], None, CHALK, width)
        pen.line([xy(end) for end in self._pixels(markings.halfway)], CHALK, width)
        pen.circle(xy(self._centre), markings.pitch.circle * self._scale + width / 2, None, CHALK, width)
        for spot in self._pixels(np.array(markings.pitch.spots)):
            pen.circle(xy(spot), 1.25 * width, CHALK)
        for (low, high), shade, colour in zip(self._pixels(markings.nets), NETS, TEAMS, strict=True):
            _draw_net(pen, low, high, shade, colour)

    def _draw_glows(self, canvas: Canvas, frame: Frame) -> None:
        """A flash on the spot at a restart, and on the ball at a goal."""
        flashes = []
        if (restart := _restart(self._match, frame)) and restart.spot is not None:
            flashes.append((restart.spot, GOLD, frame.time + frame.held - restart.time))
        if frame.winner in TEAM_NAMES:
            flashes.append((self._trail[-1], TEAMS[TEAM_NAMES.index(frame.winner)], frame.held))
        for place, colour, seconds in flashes:
            if self._in_view(pixel := complex(self._pixels(np.array(place)))):
                canvas.flash(pixel, 3 * self._ball_radius, colour, seconds / NOTE_SECONDS)

    def _draw_bodies(self, canvas: Canvas, frame: Frame) -> None:
        pixels = self._pixels(self._trail).tolist()
        for (start, end), age in zip(pairwise(pixels), self._ages[1:].tolist(), strict=True):
            if self._in_view(start) and self._in_view(end):
                youth = 1 - age / BALL_TRAIL_SECONDS
                colour, radius = mix(TURF, GOLD, 0.1 + 0.7 * youth), self._ball_radius * (0.12 + 0.3 * youth)
                canvas.pen.line([xy(start), xy(end)], colour, round(2 * radius))
                canvas.pen.circle(xy(end), radius - 0.5, colour)
        super()._draw_bodies(canvas, frame)
        for index, place in canvas.robots.items():
            self._draw_number(canvas, index, place, complex(frame.heading[index]))
        if self._in_view(pixels[-1]):
            ball, radius = pixels[-1], self._ball_radius
            canvas.pen.circle(xy(ball), radius + OVERSAMPLING, GOLD, BACKDROP, OVERSAMPLING)
            canvas.pen.circle(xy(ball - radius * (0.3 + 0.3j)), radius * 0.28, mix(GOLD, WHITE, 0.8))

    def _draw_number(self, canvas: Canvas, robot: int, place: complex, heading: complex) -> None:
        number, radius = str(self._numbers[self._info.robots[robot].name]), self._radii[robot]
        if radius >= NUMBERED_RADIUS * OVERSAMPLING:
            sprite = label_sprite(number, WHITE, BACKDROP, round(radius * 0.95))
            stamp(canvas.image, sprite, place + SCANNER * radius * heading.conjugate())
        elif len(self._numbers) <= MOST_NUMBERED:
            sprite = label_sprite(number, WHITE, None, 14 * OVERSAMPLING)
            stamp(canvas.image, sprite, place - 1j * (radius + sprite.height / 2))


def note(match: Match, frame: Frame) -> tuple[str, Colour, Colour] | None:
    """Words, their colour, and the colour behind them."""
    if frame.winner in TEAM_NAMES:
        return f"Goal for {frame.winner}", BACKDROP, TEAMS[TEAM_NAMES.index(frame.winner)]
    if frame.winner:
        return "Draw: time is up", BACKDROP, WHITE
    if restart := _restart(match, frame):
        return "Restart: the ball was stuck" if restart.cause == "stuck" else restart.cause.capitalize(), BACKDROP, GOLD
    return None if len(match.tracks[BALL]) else ("The ball was not logged", STEEL, BACKDROP)


def _restart(match: Match, frame: Frame) -> Restart | None:
    """The one that has just been called."""
    restarts = reversed(match.episodes[frame.episode - 1].restarts)
    return next((each for each in restarts if 0 <= frame.time + frame.held - each.time < NOTE_SECONDS), None)


def _draw_net(pen: ImageDraw.ImageDraw, low: complex, high: complex, shade: Colour, colour: Colour) -> None:
    pen.rectangle([xy(low), xy(high)], shade)
    mesh, cord = max((high - low).imag / MESHES, 6 * OVERSAMPLING), mix(shade, colour, 0.35)
    for x in np.linspace(low.real, high.real, round((high - low).real / mesh) + 1):
        pen.line([(x, low.imag), (x, high.imag)], cord, OVERSAMPLING)
    for y in np.linspace(low.imag, high.imag, round((high - low).imag / mesh) + 1):
        pen.line([(low.real, y), (high.real, y)], cord, OVERSAMPLING)
    for x in (low.real, high.real):
        pen.line([(x, low.imag), (x, high.imag)], colour, 2 * OVERSAMPLING)
    for y in (low.imag, high.imag):
        pen.line([(low.real, y), (high.real, y)], colour, 4 * OVERSAMPLING)
