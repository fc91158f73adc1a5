"""Pictures of floors, walls and wood, uint8 `[row, column, 3]`. No part repeats, or photos would match falsely."""

import cv2
import numpy as np
from numpy.random import Generator

from rondo_calibration.labs.plans import Finish, Pattern

COURSES: dict[Pattern, tuple[float, float, bool, float, float]] = {
    # A piece's length and width in metres, whether rows are staggered, the spread of tones, and the joints' tone.
    "concrete": (2.3, 1.9, False, 0.03, 0.6),
    "carpet": (0.5, 0.5, False, 0.09, 0.8),
    "planks": (1.1, 0.13, True, 0.09, 0.55),
    "tiles": (0.42, 0.42, False, 0.06, 0.62),
    "plaster": (20, 20, False, 0, 1),
    "bricks": (0.3, 0.11, True, 0.07, 0.72),
    "panels": (0.9, 1.3, False, 0.03, 0.7),
}


def mottle(rng: Generator, shape: tuple[int, ...], stretch: int = 1) -> np.ndarray:
    """Noise with detail at every scale, with a spread of about 1. `stretch` draws it out along the rows."""
    noise: np.ndarray = np.zeros((1, 1), np.float32)
    for cell in (128, 64, 32, 16, 8, 4, 2):
        rows, columns = shape[0] // cell + 2, shape[1] // (cell * stretch) + 2
        detail = rng.random((rows, columns), np.float32) - 0.5
        noise = cv2.resize(noise, (columns, rows), interpolation=cv2.INTER_CUBIC) + detail
    return 1.5 * cv2.resize(noise, (shape[1], shape[0]))


def shaded(picture: np.ndarray, tone: np.ndarray) -> np.ndarray:
    return cv2.multiply(picture, cv2.merge([tone] * 3), dtype=cv2.CV_8U)


def blank(colour: tuple[int, ...], width: float, height: float, density: float) -> np.ndarray:
    """`width` and `height` are in metres, and `density` in pixels per metre."""
    # OpenGL expects rows of a multiple of four bytes.
    row = np.full((1, 4 * max(2, round(width * density / 4)), 3), colour, np.uint8)
    return row.repeat(max(8, round(height * density)), 0)


def surface(rng: Generator, finish: Finish, width: float, height: float, density: float, wear: float) -> np.ndarray:
    """`wear`, from 0 to 1, is how blotched and scuffed it is."""
    pattern, colour = finish
    picture = blank(colour, width, height, density)
    rows, columns = picture.shape[:2]
    length, across, staggered, spread, joint = COURSES[pattern]
    tone = np.ones((rows, columns), np.float32)
    step, course = round(length * density), round(across * density)
    for top in range(0, rows, course):
        for left in range(-int(rng.integers(step)) if staggered else 0, columns, step):
            corners = (left, top), (left + step, top + course)
            cv2.rectangle(tone, *corners, rng.normal(1, spread), cv2.FILLED)
            cv2.rectangle(tone, *corners, joint, 1)
    tone *= 1 + 0.09 * wear * mottle(rng, tone.shape, stretch=8 if pattern == "planks" else 1)
    for _ in range(round(150 * wear * width * height)):
        x, y = int(rng.integers(columns)), int(rng.integers(rows))
        mark = float(tone[y, x]) * (1 + wear * rng.uniform(-0.6, 0.45))
        long, short = 1 + rng.exponential(0.009 * density), 1 + rng.exponential(0.003 * density)
        cv2.ellipse(tone, ((x, y), (2 * long, 2 * short), rng.uniform(0, 180)), (mark,), cv2.FILLED)
    return shaded(picture, cv2.GaussianBlur(tone, (3, 3), 0.6))


def tape(rng: Generator, picture: np.ndarray, density: float, count: int) -> None:
    """Stick on the scraps that earlier experiments left."""
    colours = [(214, 196, 84), (222, 220, 210), (48, 48, 52), (70, 130, 96), (150, 150, 156)]
    for _ in range(count):
        centre, angle = tuple(rng.uniform(0, picture.shape[1::-1])), rng.uniform(0, 180)
        colour = colours[rng.integers(len(colours))]
        for turn in (0, rng.uniform(60, 120))[: rng.integers(1, 3)]:
            corners = cv2.boxPoints((centre, (rng.uniform(0.06, 0.22) * density, 0.022 * density), angle + turn))
            cv2.fillConvexPoly(picture, (16 * corners).astype(np.int32), colour, cv2.LINE_AA, shift=4)
