"""The arena from above, drawn with Pillow: the walls, robots and trails that every game has."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from rondo_replay.drawing.colours import BACKDROP, STONE, TEAMS, WHITE, Colour, mix
from rondo_replay.drawing.frames import TRAIL_SECONDS, Frame
from rondo_replay.drawing.marks import FAILED, Count, Mark
from rondo_replay.drawing.sprite import Build, robot_sprite, stamp
from rondo_replay.match.match import Match
from rondo_replay.match.scans import scans_of
from rondo_replay.match.track import JUMP_SPEED

OVERSAMPLING = 2
"""Pillow draws hard edges, so shapes are drawn this many times too large and then averaged down."""
MARGIN = 16
SMALLEST_RADIUS, DETAILED_RADIUS = 2.5, 7.0
"""In pixels. A robot is never drawn smaller than the first, and has wheels from the second on."""
DOT_RADIUS = 4.0
"""In pixels. Robots that are all smaller than this are dots, too small to show which way they face."""
RETURN_RADIUS = 1.75
"""Of a lidar's, in pixels."""
FLASH_SECONDS = 0.8
TRAIL_PIECES, ALL_TRAIL_PIECES = 20, 6000
MOST_TRAILS = 1000
"""With more robots in view, trails are too short to see and take half of the time."""
TRAIL_SHARES = [0.08 + 0.72 * (age / 16) ** 1.5 for age in range(17)]


@dataclass(frozen=True)
class Canvas:
    """A frame while it is drawn, oversampled."""

    image: Image.Image
    pen: ImageDraw.ImageDraw
    robots: dict[int, complex]
    """Where those in view are, by their place in the roster."""

    def flash(self, centre: complex, radius: float, colour: Colour, progress: float) -> None:
        """A ring that grows to twice `radius` and fades, as `progress` goes from 0 to 1."""
        if 0 <= progress < 1:
            fade = 1 - progress
            glow, rim = (*colour, round(130 * fade**2)), (*colour, round(255 * fade))
            self.pen.circle(xy(centre), radius * (2 - fade**2), glow, rim, min(3 * OVERSAMPLING, round(radius / 4)))


class TopDown(ABC):
    """Draws frames of `size` pixels, with the arena as large as fits. Pixels are x + iy with y down."""

    ground: tuple[Colour, ...]
    """The floor's colours, for a GIF's palette. Trails fade into the first."""
    hold_seconds: float
    """How long a decided episode's last moment is shown."""

    def __init__(self, match: Match, size: tuple[int, int], span: float | None = None) -> None:
        """Given a `span`, it shows only so many metres across, around the place that it is told to `look_at`."""
        info = match.info
        self._match, self._info, self._size = match, info, (size[0] * OVERSAMPLING, size[1] * OVERSAMPLING)
        fits = (pixels - 2 * MARGIN for pixels in size)
        self._scale = OVERSAMPLING * min(fit / side for fit, side in zip(fits, info.arena.size, strict=True))
        self._scale = self._size[0] / span if span else self._scale
        self._span = span or max(info.arena.size)
        self._centre = complex(*self._size) / 2
        """Where the arena's is."""
        self._radii = [max(robot.radius * self._scale, SMALLEST_RADIUS * OVERSAMPLING) for robot in info.robots]
        self._radii = [min(radius, min(self._size) / 2) for radius in self._radii]
        self.dotted = max(self._radii) < DOT_RADIUS * OVERSAMPLING
        self._teams = np.array([robot.team for robot in info.robots])
        self._builds: list[Build] = [
            "rotors" if match.flies(robot) else "disc" if robot.holonomic or robot.joints else "wheels"
            for robot in info.robots
        ]
        self._can_fail = any(episode.failures for episode in match.episodes)
        self.tallied = self._can_fail
        """Whether it has `counts` to show."""
        share = min(1, span**2 / math.prod(info.arena.size)) if span else 1
        self._crowd = math.ceil(len(info.robots) * share)
        """About how many robots it has in view."""
        self._trail_colours = [[mix(self.ground[0], team, share) for team in TEAMS] for share in TRAIL_SHARES]
        self._obstacles: list[complex] | None = None
        self._scans = [(robot.team, scans) for robot in info.robots if (scans := scans_of(match, robot))]

    def draw(self, frame: Frame) -> Image.Image:
        canvas = self._draw_floor(frame)
        self._draw_bodies(canvas, frame)
        return canvas.image.reduce(OVERSAMPLING)

    def draw_markings(self, frame: Frame) -> Image.Image:
        """Oversampled, as the floor of a video in 3-D: with a ring in place of each robot, in its state's colour."""
        canvas = self._draw_floor(frame)
        for index, place in canvas.robots.items():
            ring = FAILED if self._failed[index] >= 0 else self._mark(index) or Mark("ring", self._colour(index))
            ring.draw(canvas.pen, place, 1.3 * self._radii[index], weight=0.14)
        return canvas.image

    def verdict(self, frame: Frame) -> str | None:
        """A word for the scoreboard on how the episode ended."""
        return None

    def counts(self) -> list[Count]:
        """For the tally, in the frame that was last drawn."""
        return [Count(FAILED, int((self._failed >= 0).sum()), "failed")] if self._can_fail else []

    def look_at(self, place: complex) -> None:
        if (centre := complex(*self._size) / 2 - self._scale * place.conjugate()) != self._centre:
            self._centre, self._obstacles = centre, None

    def pixel(self, place: complex) -> complex:
        """Where a place in the arena is, in the pictures that it draws."""
        return (self._centre + self._scale * place.conjugate()) / OVERSAMPLING

    def _draw_floor(self, frame: Frame) -> Canvas:
        self._episode = self._match.episodes[frame.episode - 1]
        self._follow(frame)
        if frame.obstacles != self._obstacles:
            self._obstacles, self._floor = frame.obstacles, Image.new("RGB", self._size, BACKDROP)
            self._draw_ground(ImageDraw.Draw(self._floor), frame.obstacles)
        image, places = self._floor.copy(), self._pixels(frame.trails[:, -1])
        shown = np.flatnonzero(self._in_view(places))
        robots = dict(zip(shown.tolist(), places[shown].tolist(), strict=True))
        canvas = Canvas(image, ImageDraw.Draw(image, "RGBA"), robots)
        self._draw_glows(canvas, frame)
        self._draw_walls(ImageDraw.Draw(image))  # A pen that does not blend is much faster.
        if self._crowd <= MOST_TRAILS:
            self._draw_trails(canvas, frame)
        self._draw_scans(canvas, frame)
        return canvas

    def _follow(self, frame: Frame) -> None:
        """Work out what state each robot is in."""
        self._failed = self._since(self._episode.failed_at(), frame)

    def _since(self, moments: dict[str, float], frame: Frame) -> np.ndarray:
        """Seconds since each robot's moment, in the roster's order. Negative before it, and for one that has none."""
        return frame.time - np.array([moments.get(robot.name, np.inf) for robot in self._info.robots]) + frame.held

    def _working(self, team: int) -> np.ndarray:
        return np.asarray((self._teams == team) & (self._failed < 0))

    @abstractmethod
    def _draw_ground(self, pen: ImageDraw.ImageDraw, obstacles: list[complex]) -> None:
        """What stands still within the walls."""

    def _draw_glows(self, canvas: Canvas, frame: Frame) -> None:
        """What lies on the ground under the trails, and stops at the walls."""

    def _draw_bodies(self, canvas: Canvas, frame: Frame) -> None:
        marks = {index: mark for index in canvas.robots if (mark := self._mark(index))}
        for index, mark in marks.items():
            mark.draw(canvas.pen, canvas.robots[index], self._radii[index] * (1.2 if self.dotted else 0.7))
        for index, place in canvas.robots.items():
            if index not in marks:
                self._draw_body(canvas, index, place, complex(frame.heading[index]))
            if self._failed[index] >= 0:
                canvas.flash(place, 1.5 * self._radii[index], WHITE, self._failed[index] / FLASH_SECONDS)
                FAILED.draw(canvas.pen, place, self._radii[index] * (1 if self.dotted else 0.6))

    def _draw_body(self, canvas: Canvas, robot: int, place: complex, heading: complex) -> None:
        radius, colour, build = self._radii[robot], self._colour(robot), self._builds[robot]
        if build == "rotors" and not self._info.swarm:  # A drone is so small that its rotors would never show.
            radius = max(radius, DETAILED_RADIUS * OVERSAMPLING)
        if radius >= DETAILED_RADIUS * OVERSAMPLING:
            stamp(canvas.image, robot_sprite(build, colour, radius, heading), place)
            return
        canvas.pen.circle(xy(place), radius, colour)
        if build == "wheels" and not self.dotted:
            canvas.pen.line([xy(place), xy(place + radius * heading.conjugate())], WHITE, OVERSAMPLING)

    def _mark(self, robot: int) -> Mark | None:
        """What is drawn in place of a robot's body, if anything."""
        return None

    def _colour(self, robot: int) -> Colour:
        return STONE if self._failed[robot] >= 0 else TEAMS[self._info.robots[robot].team]

    def _pixels(self, places: np.ndarray) -> np.ndarray:
        return self._centre + self._scale * places.conj()

    def _in_view(self, pixels: complex | np.ndarray) -> bool | np.ndarray:
        x, y = pixels.real, pixels.imag
        return (x >= 0) & (x <= self._size[0]) & (y >= 0) & (y <= self._size[1])

    def _draw_walls(self, pen: ImageDraw.ImageDraw) -> None:
        """Also clears what lies beyond them, which keeps glows within the arena."""
        centre, half = self._centre, complex(*self._info.arena.size) * self._scale / 2
        across, down = round(half.real), round(half.imag)
        wall = 3 * OVERSAMPLING
        for colour, depth in ((BACKDROP, max(max(self._size) // 2 - min(across, down), wall)), (STONE, wall)):
            outer = complex(across + depth, down + depth)
            pen.rectangle([xy(centre - outer), xy(centre + outer)], outline=colour, width=depth)

    def _draw_scans(self, canvas: Canvas, frame: Frame) -> None:
        for team, scans in self._scans:
            colour = mix(TEAMS[team], WHITE, 0.45)
            for pixel in self._pixels(scans.in_the_arena(frame.time)).tolist():
                canvas.pen.circle(xy(pixel), RETURN_RADIUS * OVERSAMPLING, colour)

    def _draw_trails(self, canvas: Canvas, frame: Frame) -> None:
        shown, last = list(canvas.robots), frame.trails.shape[1] - 1
        stride = last // int(np.clip(ALL_TRAIL_PIECES // self._crowd, 3, TRAIL_PIECES))
        # Joints stay at fixed moments of the match. If they slid along with it, bends would wobble.
        joints = [*range((last - frame.number) % stride, last, stride), last]
        points = self._pixels(frame.trails[:, joints][shown])
        # NaN fails this test too, so a trail breaks at gaps as well as at jumps.
        driven = abs(np.diff(points)) < min(JUMP_SPEED * TRAIL_SECONDS * stride / last * self._scale, max(self._size))
        driven &= np.diff(points) != 0
        pens = [(self._info.robots[i].team, max(OVERSAMPLING, round(self._radii[i] * 0.22))) for i in shown]
        corners = np.stack([points.real, points.imag], axis=-1).tolist()
        # Oldest first, and opaque, so that joints do not show darker.
        for piece, row in np.argwhere(driven.T).tolist():
            (team, width), age = pens[row], (piece + 1) * (len(TRAIL_SHARES) - 1) // driven.shape[1]
            canvas.pen.line([*corners[row][piece], *corners[row][piece + 1]], self._trail_colours[age][team], width)


def xy(pixel: complex) -> tuple[float, float]:
    return pixel.real, pixel.imag
