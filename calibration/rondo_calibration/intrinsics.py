"""The lens that best explains where a board's corners were seen."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from pydantic import ValidationError

from rondo_core.errors import RondoError
from rondo_core.lens import Lens

UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-9)
FISHEYE_STARTS = (0.3, 0.45, 0.7, 1.2)
"""Focal lengths, in image widths. OpenCV's fisheye solver diverges unless it starts near the answer."""


@dataclass(frozen=True)
class View:
    path: Path
    points: np.ndarray
    """`[corner, 3]` in metres, in the board's frame."""
    pixels: np.ndarray


@dataclass(frozen=True)
class Intrinsics:
    lens: Lens
    error: float
    """Root mean square distance from a corner to its projection, in pixels, as `errors` is for each view."""
    errors: np.ndarray
    normals: np.ndarray
    """Of the board in each view, `[view, 3]`, in OpenCV's axes."""
    focal_uncertainty: float
    """One standard deviation of the less certain of fx and fy, as a share of it."""


def fit_intrinsics(views: Sequence[View], size: tuple[int, int], fisheye: bool, guess: Lens | None) -> Intrinsics:
    """Fit as many radial terms as leave every pixel with a ray."""
    fewer = cv2.CALIB_FIX_K3 | cv2.CALIB_FIX_K4 if fisheye else cv2.CALIB_FIX_K3
    starts = [guess.matrix if guess else None]
    if fisheye and not guess:
        x, y, side = (size[0] - 1) / 2, (size[1] - 1) / 2, max(size)
        starts = [np.array([[f * side, 0, x], [0, f * side, y], [0, 0, 1]]) for f in FISHEYE_STARTS]

    best: list[Intrinsics] = []
    for flags in (0, fewer):
        fits = []
        for start in starts:
            # Views that constrain nothing end in one of OpenCV's assertions, or in numbers that are no lens.
            with suppress(cv2.error, ValidationError, np.linalg.LinAlgError):
                fits.append(_solve(views, size, fisheye, start, flags))
        if fits:
            best.append(min(fits, key=lambda fit: fit.error))
            if best[-1].lens.has_every_ray() and best[-1].error < 1.2 * best[0].error:
                return best[-1]
    if not best:
        raise RondoError("no lens fits these views; tilt the board a different way in each, and check --board")
    return best[0]


def _solve(
    views: Sequence[View], size: tuple[int, int], fisheye: bool, start: np.ndarray | None, flags: int
) -> Intrinsics:
    matrix, flags = (np.eye(3), flags) if start is None else (start.copy(), flags | cv2.CALIB_USE_INTRINSIC_GUESS)
    if fisheye:
        points, pixels = [view.points[None] for view in views], [view.pixels[None] for view in views]
        flags |= cv2.CALIB_RECOMPUTE_EXTRINSIC | cv2.CALIB_FIX_SKEW
        _, *solution = cv2.fisheye.calibrate(points, pixels, size, matrix, np.zeros(4), flags=flags, criteria=UNTIL)
    else:
        points, pixels = [v.points.astype(np.float32) for v in views], [v.pixels.astype(np.float32) for v in views]
        _, *solution = cv2.calibrateCamera(points, pixels, size, matrix, np.zeros(5), flags=flags, criteria=UNTIL)
    return _assess(views, size, "equidistant" if fisheye else "plumb_bob", *solution)


def _assess(views: Sequence[View], size: tuple[int, int], model: str, *solution: Any) -> Intrinsics:
    matrix, distortion, rotations, translations = solution
    (fx, _, cx), (_, fy, cy), _ = matrix.tolist()
    values = {"width": size[0], "height": size[1], "fx": fx, "fy": fy, "cx": cx, "cy": cy}
    lens = Lens.model_validate(values | {"model": model, "distortion": distortion.ravel().tolist()})

    squares, information = [], np.zeros((4 + distortion.size,) * 2)
    for view, rotation, translation in zip(views, rotations, translations, strict=True):
        if model == "equidistant":
            pixels, jacobian = cv2.fisheye.projectPoints(view.points[None], rotation, translation, matrix, distortion)
            by_lens, by_pose = jacobian[:, :8], jacobian[:, 8:14]
        else:
            pixels, jacobian = cv2.projectPoints(view.points, rotation, translation, matrix, distortion)
            by_pose, by_lens = jacobian[:, :6], jacobian[:, 6:]
        squares.append(np.square(pixels.reshape(-1, 2) - view.pixels).sum(1))
        # Only what a change of the board's pose cannot imitate says anything about the lens.
        unexplained = by_lens - by_pose @ np.linalg.lstsq(by_pose, by_lens)[0]
        information += unexplained.T @ unexplained

    total = np.concatenate(squares)
    variance = total.sum() / max(1, 2 * len(total) - 6 * len(views) - len(information))
    deviations = np.sqrt(variance * np.abs(np.diag(np.linalg.inv(information))[:2]))
    return Intrinsics(
        lens,
        error=float(np.sqrt(total.mean())),
        errors=np.sqrt([square.mean() for square in squares]),
        normals=np.array([cv2.Rodrigues(rotation)[0][:, 2] for rotation in rotations]),
        focal_uncertainty=float((deviations / (fx, fy)).max()),
    )
