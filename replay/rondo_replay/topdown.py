"""The arena from above, drawn with Pillow: the walls, robots and trails that every game has."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from rondo_replay.colours import BACKDROP, STONE, TEAMS, WHITE, Colour, mix
from rondo_replay.frames import TRAIL_SECONDS, Frame
from rondo_replay.match import Match
from rondo_replay.sprite import robot_sprite
from rondo_replay.track import JUMP_SPEED

OVERSAMPLING = 2
"""Pillow draws hard edges, so shapes are drawn this many times too large and then averaged down."""
MARGIN = 16
SMALLEST_RADIUS, DETAILED_RADIUS = 2.5, 7.0
"""In pixels. A robot is never drawn smaller than the first, and has wheels from the second on."""
TRAIL_PIECES, ALL_TRAIL_PIECES = 20, 6000
TRAIL_SHARES = [0.08 + 0.72 * (age / 16) ** 1.5 for age in range(17)]


@dataclass(frozen=True)
class Canvas:
    """The oversampled part of a frame in which something moves."""

    image: Image.Image
    pen: ImageDraw.ImageDraw
    corner: complex
    """Its top left, in the whole frame's pixels. All else is in its own."""
    robots: dict[int, complex]
    """Where those in view are, by their place in the roster."""

    def stamp(self, sprite: Image.Image, centre: complex) -> None:
        self.image.paste(
            sprite, (round(centre.real - sprite.width / 2), round(centre.imag - sprite.height / 2)), sprite
        )

    def flash(self, centre: complex, radius: float, colour: Colour, progress: float) -> None:
        """A ring that grows to twice `radius` and fades, as `progress` goes from 0 to 1."""
        if 0 <= progress < 1:
            fade = 1 - progress
            glow, rim = (*colour, round(130 * fade**2)), (*colour, round(255 * fade))
            self.pen.circle(xy(centre), radius * (2 - fade**2), glow, rim, 3 * OVERSAMPLING)


class TopDown(ABC):
    """Draws frames of `size` pixels, with the arena as large as fits. Pixels are x + iy with y down."""

    ground: tuple[Colour, ...]
    """The floor's colours, for a GIF's palette. Trails fade into the first."""
    hold_seconds: float
    """How long a decided episode's last moment is shown."""

    def __init__(self, match: Match, size: tuple[int, int]) -> None:
        info = match.info
        self._match, self._info, self._size = match, info, (size[0] * OVERSAMPLING, size[1] * OVERSAMPLING)
        fits = (pixels - 2 * MARGIN for pixels in size)
        self._scale = OVERSAMPLING * min(fit / side for fit, side in zip(fits, info.arena.size, strict=True))
        self._centre = complex(*self._size) / 2
        self._radii = [max(robot.radius * self._scale, SMALLEST_RADIUS * OVERSAMPLING) for robot in info.robots]
        self._radii = [min(radius, min(self._size) / 2) for radius in self._radii]
        self._trail_colours = [[mix(self.ground[0], team, share) for team in TEAMS] for share in TRAIL_SHARES]
        self._obstacles: list[complex] | None = None

    def draw(self, frame: Frame) -> Image.Image:
        if frame.obstacles != self._obstacles:
            self._obstacles, self._floor = frame.obstacles, self._draw_floor(frame.obstacles)
            self._still = self._floor.reduce(OVERSAMPLING)
        picture = self._still.copy()
        if (box := self._action(frame)) is None:
            return picture
        image, corner = self._floor.crop(box), complex(*box[:2])
        places = enumerate(self._pixels(frame.trails[:, -1]).tolist())
        robots = {index: place - corner for index, place in places if self._in_view(place)}
        canvas = Canvas(image, ImageDraw.Draw(image, "RGBA"), corner, robots)
        self._draw_glows(canvas, frame)
        self._draw_walls(ImageDraw.Draw(image), corner)  # A pen that does not blend is much faster.
        self._draw_trails(canvas, frame)
        self._draw_bodies(canvas, frame)
        picture.paste(image.reduce(OVERSAMPLING), (box[0] // OVERSAMPLING, box[1] // OVERSAMPLING))
        return picture

    def verdict(self, frame: Frame) -> str | None:
        """A word for the scoreboard on how the episode ended."""
        return None

    @abstractmethod
    def _extent(self, frame: Frame) -> tuple[np.ndarray, float]:
        """The places of all that moves, in metres, and how many pixels the game draws around them."""

    @abstractmethod
    def _draw_ground(self, pen: ImageDraw.ImageDraw, obstacles: list[complex]) -> None:
        """What stands still within the walls."""

    @abstractmethod
    def _draw_glows(self, canvas: Canvas, frame: Frame) -> None:
        """What lies on the ground under the trails, and stops at the walls."""

    def _draw_bodies(self, canvas: Canvas, frame: Frame) -> None:
        for index, place in canvas.robots.items():
            radius, heading, colour = self._radii[index], complex(frame.heading[index]), self._colour(index)
            if radius < DETAILED_RADIUS * OVERSAMPLING:
                canvas.pen.circle(xy(place), radius, colour)
                canvas.pen.line([xy(place), xy(place + radius * heading.conjugate())], WHITE, OVERSAMPLING)
            else:
                canvas.stamp(robot_sprite(colour, radius, heading), place)

    def _colour(self, robot: int) -> Colour:
        return TEAMS[self._info.robots[robot].team]

    def _pixels(self, places: np.ndarray) -> np.ndarray:
        return self._centre + self._scale * places.conj()

    def _in_view(self, pixel: complex) -> bool:
        return 0 <= pixel.real <= self._size[0] and 0 <= pixel.imag <= self._size[1]

    def _action(self, frame: Frame) -> tuple[int, int, int, int] | None:
        """The box outside which a frame is only floor. Averaging down is most of a frame's cost."""
        places, reach = self._extent(frame)
        known = self._pixels(places[np.isfinite(places)])
        if not len(known):
            return None
        reach += 2 * max(self._radii)
        edges = [known.real.min() - reach, known.imag.min() - reach]
        edges += [known.real.max() + reach, known.imag.max() + reach]
        left, top, right, bottom = (np.clip(edges, 0, self._size * 2) // OVERSAMPLING * OVERSAMPLING).tolist()
        return (int(left), int(top), int(right), int(bottom)) if left < right and top < bottom else None

    def _draw_floor(self, obstacles: list[complex]) -> Image.Image:
        floor = Image.new("RGB", self._size, BACKDROP)
        self._draw_ground(pen := ImageDraw.Draw(floor), obstacles)
        self._draw_walls(pen, 0j)
        return floor

    def _draw_walls(self, pen: ImageDraw.ImageDraw, corner: complex) -> None:
        """Also clears what lies beyond them, which keeps glows within the arena."""
        centre, half = self._centre - corner, complex(*self._info.arena.size) * self._scale / 2
        across, down = round(half.real), round(half.imag)
        wall = 3 * OVERSAMPLING
        for colour, depth in ((BACKDROP, max(self._size) // 2 - min(across, down)), (STONE, wall)):
            outer = complex(across + depth, down + depth)
            pen.rectangle([xy(centre - outer), xy(centre + outer)], outline=colour, width=depth)

    def _draw_trails(self, canvas: Canvas, frame: Frame) -> None:
        trails, shown = self._pixels(frame.trails) - canvas.corner, list(canvas.robots)
        last = trails.shape[1] - 1
        stride = last // int(np.clip(ALL_TRAIL_PIECES // len(trails), 3, TRAIL_PIECES))
        # Joints stay at fixed moments of the match. If they slid along with it, bends would wobble.
        points = trails[shown][:, [*range((last - frame.number) % stride, last, stride), last]]
        # NaN fails this test too, so a trail breaks at gaps as well as at jumps.
        driven = abs(np.diff(points)) < min(JUMP_SPEED * TRAIL_SECONDS * stride / last * self._scale, max(self._size))
        pens = [(self._info.robots[i].team, max(OVERSAMPLING, round(self._radii[i] * 0.22))) for i in shown]
        corners = np.stack([points.real, points.imag], axis=-1).tolist()
        # Oldest first, and opaque, so that joints do not show darker.
        for piece, row in np.argwhere(driven.T).tolist():
            (team, width), age = pens[row], (piece + 1) * (len(TRAIL_SHARES) - 1) // driven.shape[1]
            canvas.pen.line([*corners[row][piece], *corners[row][piece + 1]], self._trail_colours[age][team], width)


def xy(pixel: complex) -> tuple[float, float]:
    return pixel.real, pixel.imag
