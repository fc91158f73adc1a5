"""The arena from above, drawn with Pillow."""

import math

import numpy as np
from PIL import Image, ImageDraw

from rondo_core.log.format import MatchInfo
from rondo_replay.colours import BACKDROP, FLOOR, GOLD, GRID, STEEL, STONE, TEAMS, WHITE, mix
from rondo_replay.frames import FLASH_SECONDS, TRAIL_SECONDS, Frame
from rondo_replay.sprite import robot_sprite
from rondo_replay.track import JUMP_SPEED

OVERSAMPLING = 2
"""Pillow draws hard edges, so shapes are drawn this many times too large and then averaged down."""
MARGIN = 16
SMALLEST_RADIUS, DETAILED_RADIUS = 2.5, 7.0
"""In pixels. A robot is never drawn smaller than the first, and has wheels from the second on."""
TRAIL_PIECES, ALL_TRAIL_PIECES = 20, 6000
TRAIL_COLOURS = [[mix(FLOOR, team, 0.08 + 0.72 * (age / 16) ** 1.5) for team in TEAMS] for age in range(17)]


class TopDown:
    """Draws frames of `size` pixels, with the arena as large as fits. Pixels are x + iy with y down."""

    def __init__(self, info: MatchInfo, size: tuple[int, int]) -> None:
        self._info, self._size = info, (size[0] * OVERSAMPLING, size[1] * OVERSAMPLING)
        fits = (pixels - 2 * MARGIN for pixels in size)
        self._scale = OVERSAMPLING * min(fit / side for fit, side in zip(fits, info.arena.size, strict=True))
        self._centre = complex(*self._size) / 2
        self._radii = [max(robot.radius * self._scale, SMALLEST_RADIUS * OVERSAMPLING) for robot in info.robots]
        self._radii = [min(radius, min(self._size) / 2) for radius in self._radii]
        self._obstacles: list[complex] = []
        self._floor = self._draw_floor([])
        self._still = self._floor.reduce(OVERSAMPLING)

    def draw(self, frame: Frame) -> Image.Image:
        if frame.obstacles != self._obstacles:
            self._obstacles, self._floor = frame.obstacles, self._draw_floor(frame.obstacles)
            self._still = self._floor.reduce(OVERSAMPLING)
        picture, trails = self._still.copy(), self._pixels(frame.trails)
        if (box := self._action(trails)) is None:
            return picture
        canvas, corner = self._floor.crop(box), complex(*box[:2])
        pen, trails = ImageDraw.Draw(canvas, "RGBA"), trails - corner
        places = trails[:, -1].tolist()
        shown = [index for index, place in enumerate(places) if self._in_view(place + corner)]
        self._draw_reach(pen, frame, places, shown)
        self._draw_walls(ImageDraw.Draw(canvas), corner)  # A pen that does not blend is much faster.
        self._draw_trails(pen, frame, trails, shown)
        for line in (self._pixels(frame.sight_lines) - corner).tolist():
            if all(self._in_view(end + corner) for end in line):
                _draw_sight_line(pen, *line)
        for index in shown:
            self._draw_robot(canvas, pen, frame, index, places[index])
        picture.paste(canvas.reduce(OVERSAMPLING), (box[0] // OVERSAMPLING, box[1] // OVERSAMPLING))
        return picture

    def _pixels(self, places: np.ndarray) -> np.ndarray:
        return self._centre + self._scale * places.conj()

    def _in_view(self, pixel: complex) -> bool:
        return 0 <= pixel.real <= self._size[0] and 0 <= pixel.imag <= self._size[1]

    def _action(self, trails: np.ndarray) -> tuple[int, int, int, int] | None:
        """The box outside which a frame is only floor. Averaging down is most of a frame's cost."""
        known = trails[np.isfinite(trails)]
        if not len(known):
            return None
        reach = 2 * self._info.game.capture_radius * self._scale + 2 * max(self._radii)
        edges = [known.real.min() - reach, known.imag.min() - reach]
        edges += [known.real.max() + reach, known.imag.max() + reach]
        left, top, right, bottom = (np.clip(edges, 0, self._size * 2) // OVERSAMPLING * OVERSAMPLING).tolist()
        return (int(left), int(top), int(right), int(bottom)) if left < right and top < bottom else None

    def _draw_floor(self, obstacles: list[complex]) -> Image.Image:
        floor, arena = Image.new("RGB", self._size, BACKDROP), self._info.arena
        pen, half = ImageDraw.Draw(floor), complex(*arena.size) * self._scale / 2
        low, high = self._centre - half, self._centre + half
        pen.rectangle([_xy(low), _xy(high)], FLOOR)
        spacing = self._scale * 10 ** math.ceil(math.log10(max(arena.size) / 10)) / 2
        for x in _marks(half.real, spacing) + self._centre.real:
            pen.line([(x, low.imag), (x, high.imag)], GRID, OVERSAMPLING)
        for y in _marks(half.imag, spacing) + self._centre.imag:
            pen.line([(low.real, y), (high.real, y)], GRID, OVERSAMPLING)
        radius = max(arena.obstacle_radius * self._scale, OVERSAMPLING)
        for place in filter(self._in_view, self._pixels(np.array(obstacles, complex)).tolist()):
            pen.circle(_xy(place), radius, STONE, mix(STONE, STEEL, 0.5), OVERSAMPLING + 1)
        self._draw_walls(pen, 0j)
        return floor

    def _draw_walls(self, pen: ImageDraw.ImageDraw, corner: complex) -> None:
        """Also clears what lies beyond them, which keeps a capture radius within the arena."""
        centre, half = self._centre - corner, complex(*self._info.arena.size) * self._scale / 2
        across, down = round(half.real), round(half.imag)
        wall = 3 * OVERSAMPLING
        for colour, depth in ((BACKDROP, max(self._size) // 2 - min(across, down)), (STONE, wall)):
            outer = complex(across + depth, down + depth)
            pen.rectangle([_xy(centre - outer), _xy(centre + outer)], outline=colour, width=depth)

    def _draw_reach(self, pen: ImageDraw.ImageDraw, frame: Frame, places: list[complex], shown: list[int]) -> None:
        """The capture radius around each free evader, and the flash where one has just been captured."""
        radius = self._info.game.capture_radius * self._scale
        for index in shown:
            progress, centre = frame.captured[index] / FLASH_SECONDS, _xy(places[index])
            if self._info.robots[index].team == 1 and progress < 0:
                pen.circle(centre, radius, (*TEAMS[1], 22), (*TEAMS[1], 120), OVERSAMPLING + 1)
            elif 0 <= progress < 1:
                wave, fade = max(radius, self._radii[index]) * (2 - (1 - progress) ** 2), 1 - progress
                glow, rim = (*GOLD, round(130 * fade**2)), (*GOLD, round(255 * fade))
                pen.circle(centre, wave, glow, rim, 3 * OVERSAMPLING)

    def _draw_trails(self, pen: ImageDraw.ImageDraw, frame: Frame, trails: np.ndarray, shown: list[int]) -> None:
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
            (team, width), age = pens[row], (piece + 1) * (len(TRAIL_COLOURS) - 1) // driven.shape[1]
            pen.line([*corners[row][piece], *corners[row][piece + 1]], TRAIL_COLOURS[age][team], width)

    def _draw_robot(
        self, canvas: Image.Image, pen: ImageDraw.ImageDraw, frame: Frame, index: int, place: complex
    ) -> None:
        radius, heading = self._radii[index], complex(frame.heading[index])
        colour = STONE if frame.captured[index] > FLASH_SECONDS * 1.1 else TEAMS[self._info.robots[index].team]
        if radius < DETAILED_RADIUS * OVERSAMPLING:
            pen.circle(_xy(place), radius, colour)
            pen.line([_xy(place), _xy(place + radius * heading.conjugate())], WHITE, OVERSAMPLING)
            return
        sprite = robot_sprite(colour, radius, heading)
        canvas.paste(sprite, (round(place.real - sprite.width / 2), round(place.imag - sprite.height / 2)), sprite)


def _draw_sight_line(pen: ImageDraw.ImageDraw, start: complex, end: complex) -> None:
    """Hairlines side by side, because the thickness of Pillow's wide lines flickers as they turn."""
    aside = 1j if abs((end - start).real) > abs((end - start).imag) else 1
    for shift in (-aside, 0, aside):
        pen.line([_xy(start + shift), _xy(end + shift)], (*GOLD, 100))


def _marks(half: float, spacing: float) -> np.ndarray:
    """Multiples of `spacing` strictly within ±`half`."""
    count = math.ceil(half / spacing - 1e-6) - 1
    return spacing * np.arange(-count, count + 1)


def _xy(pixel: complex) -> tuple[float, float]:
    return pixel.real, pixel.imag
