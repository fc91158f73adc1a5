"""The arena's frame, from a board on the floor or from points whose place the user knows."""

from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, model_validator

from rondo_calibration.boards import Board
from rondo_calibration.room.capture import Similarity, View, unit
from rondo_core.errors import RondoError
from rondo_core.settings import Settings, read_settings, suggest

MIN_PARALLAX, MAX_MISS = np.radians(2), np.radians(1)
MAX_MISFIT = 0.1
"""Of the points' own spread."""
Sightings = list[tuple[np.ndarray, np.ndarray]]
"""The origin and direction of each ray that points at one thing."""


class Point(Settings):
    arena: tuple[float, float, float]
    """In metres, with z up from the floor."""
    pixels: Annotated[dict[str, tuple[float, float]], Field(min_length=2)] | None = None
    """For each photo's name, the column and the row."""
    scan: tuple[float, float, float] | None = Field(None, exclude_if=lambda scan: scan is None)
    """For a file of splats, its place in that file's own frame."""

    @model_validator(mode="after")
    def _found_once(self) -> "Point":
        if (self.pixels is None) == (self.scan is None):
            raise ValueError("give either its `pixels` in two or more photos, or its place in a `scan`")
        return self


class Points(Settings):
    format_version: Literal[1] = 1
    points: tuple[Point, ...] = Field(min_length=3, max_length=1_000)

    @staticmethod
    def read(path: Path) -> "Points":
        points = read_settings(Points, path)
        _check_spread(np.array([point.arena for point in points.points]), f"{path}: the points")
        return points


@dataclass(frozen=True)
class Alignment:
    to_arena: Similarity
    misfit: float
    """The root mean square distance, in metres, from where the points were found to where they should be."""


def align(views: list[View], by: Board | Points) -> Alignment:
    alignment = _by_board(views, by) if isinstance(by, Board) else _by_points(views, by)
    if np.median([alignment.to_arena(view.position)[2] for view in views]) < 0:
        raise RondoError("the points put the cameras under the floor; seen from above, y must lie to the left of x")
    return alignment


def _by_board(views: list[View], board: Board) -> Alignment:
    sightings: dict[tuple[float, ...], Sightings] = {}
    showing = 0
    for view in views:
        image = view.picture()
        if found := board.detect(image):
            showing += 1
            pixels = (found[1] + 0.5) * (view.lens.width / image.shape[1], view.lens.height / image.shape[0]) - 0.5
            for corner, direction in zip(found[0], view.direction(pixels), strict=True):
                sightings.setdefault(tuple(corner), []).append((view.position, direction))
    placed = {}
    for corner, rays in sightings.items():
        # A marker that was misread spoils a corner, so the worst ray goes until the rest agree.
        while (meeting := _meet(rays)) and meeting[1].max() > max(3 * np.median(meeting[1]), MAX_MISS / 10):
            del rays[meeting[1].argmax()]
        if meeting and meeting[1].max() < MAX_MISS:
            placed[corner] = meeting[0]
    if len(placed) < 4:
        moved = ", but not from two sides in one place" if showing > 1 else ""
        raise RondoError(
            f"no board in sight: {board} shows in {showing} of {len(views)} photos{moved}. Photograph it from three "
            "sides within a metre, name the board that you printed with --board, or give --points"
        )
    _check_spread(np.array(list(placed)), "the board's corners that were seen")
    return fit_similarity(
        np.array(list(placed.values())), np.array(list(placed)), f"is {board} the board, and did it lie flat?"
    )


def _by_points(views: list[View], points: Points) -> Alignment:
    placed = []
    for number, point in enumerate(points.points, 1):
        if point.pixels is None:
            raise RondoError(f"point {number}: `scan` is for a file of splats; give its `pixels` in two or more photos")
        rays = []
        for name, pixel in point.pixels.items():
            view = _named(views, name, number)
            if not (-1 <= pixel[0] <= view.lens.width and -1 <= pixel[1] <= view.lens.height):
                size = f"{view.lens.width}×{view.lens.height}"
                raise RondoError(f"point {number}: {list(pixel)} is outside {name}, of {size}; give column, then row")
            rays.append((view.position, view.direction(np.array([pixel]))[0]))
        if not (meeting := _meet(rays)):
            raise RondoError(f"point {number}: its photos were taken from nearly one place; add one from further off")
        if meeting[1].max() > MAX_MISS:
            worst, miss = list(point.pixels)[meeting[1].argmax()], np.degrees(meeting[1].max())
            raise RondoError(f"point {number}: its pixels do not show one spot; that of {worst} is {miss:.1f}° off")
        placed.append(meeting[0])
    return fit_similarity(
        np.array(placed), np.array([point.arena for point in points.points]), "check their arena coordinates"
    )


def _named(views: list[View], name: str, number: int) -> View:
    parts = PureWindowsPath(name.lower()).parts
    found = [view for view in views if PureWindowsPath(view.name.lower()).parts[-len(parts) :] == parts]
    if len(found) > 1:
        raise RondoError(f"point {number}: {len(found)} photos are called {name}; write it as {found[0].name}")
    if not found:
        hint = suggest(name, [Path(view.name).name for view in views])
        raise RondoError(f"point {number}: {name} is not among the photos that were placed; {hint}")
    return found[0]


def _meet(rays: Sightings) -> tuple[np.ndarray, np.ndarray] | None:
    """The point nearest to the rays, and the angle by which each misses it. None if they are nearly parallel."""
    origins, directions = np.array(rays).swapaxes(0, 1)
    if (directions @ directions.T).min() > np.cos(MIN_PARALLAX):
        return None
    weights = np.ones(len(rays))
    for _ in range(2):  # The second pass trusts near cameras more, as their pixels are smaller.
        across = (np.eye(3) - directions[:, :, None] * directions[:, None]) * weights[:, None, None]
        point = np.linalg.solve(across.sum(0), np.einsum("nij,nj->i", across, origins))
        weights = 1 / (np.square(point - origins).sum(1) + 1e-12)
    return point, np.arccos(np.clip((unit(point - origins) * directions).sum(1), -1, 1))


def _check_spread(points: np.ndarray, what: str) -> None:
    spread = np.linalg.svd(points - points.mean(0), compute_uv=False)
    if spread[1] <= 0.05 * spread[0]:
        raise RondoError(f"{what} lie nearly on one line, which leaves the floor free to tilt; add one off it")


def fit_similarity(found: np.ndarray, known: np.ndarray, mend: str) -> Alignment:
    """Umeyama's similarity. COLMAP's own refuses points that lie in one plane."""
    _check_spread(found, "as they were found, the points")
    left, strengths, right = np.linalg.svd((known - known.mean(0)).T @ (found - found.mean(0)) / len(found))
    signs = np.array([1, 1, np.linalg.det(left @ right)])
    scale, rotation = strengths @ signs / found.var(0).sum(), left * signs @ right
    to_arena = Similarity(scale, rotation, known.mean(0) - scale * rotation @ found.mean(0))
    misfit = float(np.sqrt(np.square(to_arena(found) - known).sum(1).mean()))
    if misfit > MAX_MISFIT * np.sqrt(known.var(0).sum()):
        raise RondoError(f"the capture puts the points {misfit:.3f} m from where they should be; {mend}")
    return Alignment(to_arena, misfit)
