"""Pictures of flat things, such as posters, labels and cupboard fronts. Each call draws a new one."""

from functools import cache

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from rondo_calibration.labs.plans import Colour
from rondo_calibration.labs.surfaces import blank, mottle, shaded

DENSITY = 200
"""Pixels per metre."""
ORANGE, RED, BLUE = (240, 124, 30), (204, 52, 44), (48, 96, 204)
PAPER, INK, CARDBOARD = (238, 236, 228), (34, 34, 40), (182, 144, 98)
GREEN, YELLOW, TEAL, PURPLE = (56, 138, 84), (228, 196, 66), (44, 132, 146), (108, 72, 132)
SLATE, SILVER, NAVY = (60, 64, 74), (170, 174, 178), (34, 52, 92)
COLOURS = [ORANGE, RED, BLUE, GREEN, YELLOW, TEAL, PURPLE, SLATE, SILVER, NAVY]
WORDS = (
    "motor lidar gait servo swarm torque cable vision drive sensor filter policy spare tools wheel map control joint"
)

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of a sheet."""
_font = cache(ImageFont.load_default)


def any_colour(rng: Generator) -> Colour:
    return COLOURS[rng.integers(len(COLOURS))]


class Sheet:
    """Positions on it are shares of its width and height, from the top left."""

    def __init__(self, rng: Generator, width: float, height: float, colour: Colour) -> None:
        self.rng, self.image = rng, Image.fromarray(blank(colour, width, height, DENSITY))
        self.draw, self.size = ImageDraw.Draw(self.image), np.array(self.image.size)

    def patch(self, box: Box, fill: Colour | None, outline: Colour | None = None, line: int = 1) -> None:
        self.draw.rectangle((np.tile(self.size - 1, 2) * box).tolist(), fill, outline, line)

    def words(self, x: float, y: float, height: float, colour: Colour) -> None:
        text = f"{self.rng.choice(WORDS.split()).title()} {self.rng.integers(100)}"
        self.draw.text(tuple(self.size * (x, y)), text, colour, _font(max(7, round(height * self.size[1]))))

    def paragraph(self, box: Box, colour: Colour) -> None:
        """Print too small to read."""
        left, top, right, bottom = np.tile(self.size, 2) * box
        for y in np.arange(top, bottom, 5):
            x, end = left, right - self.rng.uniform(0, 0.4) * (right - left)
            while x < end:
                word = self.rng.uniform(2, 13)
                self.draw.line((x, y, min(x + word, end), y), colour, 2)
                x += word + 3

    def figure(self, box: Box) -> None:
        """A bar chart, a plot or a diagram."""
        rng, (left, top, right, bottom) = self.rng, box
        kind, xs = rng.integers(3), np.linspace(left, right, rng.integers(5, 10))
        ys = rng.uniform(top, bottom, len(xs))
        if kind == 0:
            for x, y in zip(xs[:-1], ys, strict=False):
                self.patch((x, y, x + 0.7 * (xs[1] - left), bottom), any_colour(rng))
            return
        points = np.column_stack([xs if kind == 1 else rng.permutation(xs), ys]) * self.size
        self.draw.line(points.ravel().tolist(), any_colour(rng), 2)
        for point in points if kind == 2 else ():
            radius = rng.uniform(3, 9)
            self.draw.ellipse((*(point - radius), *(point + radius)), any_colour(rng))

    def picture(self, wear: float = 0.04, stretch: int = 1) -> np.ndarray:
        pixels = np.array(self.image)
        return shaded(pixels, 1 + wear * mottle(self.rng, pixels.shape, stretch))


def poster(rng: Generator, width: float, height: float) -> np.ndarray:
    dark = rng.random() < 0.3
    sheet = Sheet(rng, width, height, NAVY if dark else PAPER)
    sheet.patch((0, 0, 1, 0.17), any_colour(rng))
    sheet.words(0.05, 0.02, min(0.12, 0.18 * width / height), PAPER)
    for left in (0.05, 0.53):
        for top in (0.22, 0.48, 0.74):
            box = (left, top, left + 0.42, top + 0.21)
            if rng.random() < 0.55:
                sheet.figure(box)
            else:
                sheet.paragraph(box, PAPER if dark else INK)
    return sheet.picture()


def scribbles(rng: Generator, width: float, height: float, ground: Colour, frame: Colour) -> np.ndarray:
    """A whiteboard or a screen."""
    sheet = Sheet(rng, width, height, ground)
    for left in (0.05, 0.36, 0.67):
        for top in (0.08, 0.38, 0.68):
            x, y = rng.uniform(0, 0.05, 2) + np.array([left, top])
            if rng.random() < 0.5:
                sheet.figure((x, y, x + 0.24, y + 0.22))
            else:
                sheet.words(x, y, 0.08, any_colour(rng))
                sheet.paragraph((x, y + 0.12, x + 0.24, y + 0.2), any_colour(rng))
    sheet.patch((0, 0, 1, 1), None, frame, 4)
    return sheet.picture(0.02)


def labelled(rng: Generator, width: float, height: float, colour: Colour) -> np.ndarray:
    """The side of a carton or a crate."""
    sheet = Sheet(rng, width, height, colour)
    x, y = rng.uniform(0.08, 0.45), rng.uniform(0.4, 0.55)
    sheet.words(rng.uniform(0.05, 0.2), 0.08, min(0.25, 0.2 * width / height), INK)
    sheet.patch((x, y, x + 0.45, y + 0.36), PAPER)
    if rng.random() < 0.4:
        sheet.figure((x + 0.03, y + 0.03, x + 0.42, y + 0.33))
    else:
        sheet.paragraph((x + 0.04, y + 0.07, x + 0.42, y + 0.33), INK)
    return sheet.picture(0.07)


def spines(rng: Generator, width: float, height: float) -> np.ndarray:
    sheet, x = Sheet(rng, width, height, INK), 0.01
    while x < 0.96:
        end, top = min(0.99, x + rng.uniform(0.02, 0.07) / width), rng.uniform(0.02, 0.35)
        sheet.patch((x, top, end, 1), any_colour(rng) if rng.random() < 0.8 else PAPER, INK)
        y, inset = rng.uniform(top + 0.05, 0.7), (end - x) / 4
        sheet.patch((x + inset, y, end - inset, y + rng.uniform(0.05, 0.25)), PAPER)
        x = end
    return sheet.picture(0.08)


def fronts(rng: Generator, width: float, height: float, colour: Colour, columns: int, rows: int) -> np.ndarray:
    """Doors or drawers, with handles and stickers."""
    sheet = Sheet(rng, width, height, colour)
    across, down = 0.96 / columns, 0.96 / rows
    for x in 0.02 + across * np.arange(columns):
        for y in 0.02 + down * np.arange(rows):
            sheet.patch((x, y, x + across, y + down), None, INK, 2)
            sheet.patch((x + 0.1 * across, y + down / 2, x + 0.3 * across, y + down / 2 + 0.025 / height), INK)
            lettering = min(0.07, 0.15 * across * width) / height
            sheet.words(x + rng.uniform(0.08, 0.2) * across, y + 0.1 * down, lettering, PAPER)
            for u, v in rng.uniform((0.35, 0.35), (0.65, 0.75), (rng.integers(1, 3), 2)):
                box = (x + u * across, y + v * down, x + (u + 0.3) * across, y + (v + 0.18) * down)
                sheet.patch(box, PAPER if rng.random() < 0.6 else any_colour(rng))
                sheet.figure(box)
    return sheet.picture(0.06)


def view(rng: Generator, width: float, height: float) -> np.ndarray:
    """A window on a street."""
    sheet = Sheet(rng, width, height, (196, 222, 250))
    for x, top, grey in rng.uniform((-0.1, 0.2, 110), (0.9, 0.7, 210), (7, 3)):
        sheet.patch((x, top, x + 0.22, 1), (int(grey) + 14, int(grey), int(grey) - 8))
        for u, v in rng.uniform((x, top + 0.02), (x + 0.19, 1), (14, 2)):
            sheet.patch((u, v, u + 0.025, v + 0.04), (70, 84, 108))
    for x, y, green in rng.uniform((0, 0.82, 90), (1, 1, 170), (60, 3)):
        sheet.draw.circle(tuple(sheet.size * (x, y)), rng.uniform(4, 14), (64, int(green), 58))
    for box in ((0, 0, 0.5, 1), (0.5, 0, 1, 1)):
        sheet.patch(box, None, PAPER, 7)
    return sheet.picture(0.03)
