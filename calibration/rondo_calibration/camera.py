"""From photos of a board to a lens, and how far to trust it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from tqdm import tqdm

from rondo_calibration.boards import Board
from rondo_calibration.images import read_each, summarise_skipped
from rondo_calibration.intrinsics import Intrinsics, View, fit_intrinsics
from rondo_core.errors import RondoError
from rondo_core.lens import Lens

MIN_VIEWS, GOOD_VIEWS, MAX_IMAGES = 3, 10, 300
MIN_CORNERS = 6
MIN_TILT, GOOD_TILT = 1, 30
GOOD_COVERAGE = 0.6
GOOD_UNCERTAINTY, MAX_UNCERTAINTY = 0.01, 0.1
GOOD_ERROR, MAX_ERROR = 1 / 640, 5 / 640
"""In lengths of the image's longer side, as is `BLURRED_EDGE`."""
BLURRED_EDGE = 8 / 640
HINTS = {
    "chessboard": "A chessboard must be wholly in view, and --board counts its inner corners, not its squares",
    "charuco": "Check --board against the print: squares across, then down, the marker's size and the dictionary",
}


@dataclass(frozen=True)
class CameraCalibration:
    fit: Intrinsics
    views: list[View]
    skipped: dict[Path, str]

    @property
    def coverage(self) -> float:
        """The share of the image that lay among the board's corners in some view."""
        seen, scale = np.zeros((200, 200), np.uint8), 200 / np.array([self.fit.lens.width, self.fit.lens.height])
        for view in self.views:
            cv2.fillConvexPoly(seen, cv2.convexHull((view.pixels * scale).astype(np.int32)), 1)
        return float(seen.mean())

    @property
    def tilt(self) -> float:
        """The largest angle between the board's plane in two views, in degrees."""
        return float(np.degrees(np.arccos(min(1, np.abs(self.fit.normals @ self.fit.normals.T).min()))))

    @property
    def warnings(self) -> list[str]:
        fit, lens = self.fit, self.fit.lens
        wide = "" if lens.model == "equidistant" else ", or try --model fisheye"
        found = [f"skipped {phrase}" for phrase in summarise_skipped(self.skipped)]
        if len(self.views) < GOOD_VIEWS:
            found.append(f"only {len(self.views)} views; take {GOOD_VIEWS} or more")
        if (share := self.coverage) < GOOD_COVERAGE:
            found.append(f"the board covered {share:.0%} of the image; show it at the edges and in the corners too")
        if self.tilt < GOOD_TILT:
            found.append(f"the board's tilt varies by only {self.tilt:.0f}°; lean it 30° to each side, and up and down")
        if fit.focal_uncertainty > GOOD_UNCERTAINTY:
            found.append(f"the focal length is uncertain by {fit.focal_uncertainty:.1%}; add close, tilted views")
        if fit.error > GOOD_ERROR * max(lens.width, lens.height):
            found.append(f"the error is {fit.error:.1f} px; keep the board flat and still, and the focus fixed{wide}")
        if not lens.has_every_ray():
            found.append(f"the lens model does not reach the image's corners; add views there{wide}")
        return found

    def figures(self) -> dict[str, Any]:
        views = zip(self.views, self.fit.errors.tolist(), strict=True)
        return self.fit.lens.model_dump(mode="json") | {
            "error": self.fit.error,
            "focal_uncertainty": self.fit.focal_uncertainty,
            "coverage": self.coverage,
            "tilt": self.tilt,
            "views": [{"image": str(view.path), "corners": len(view.pixels), "error": error} for view, error in views],
            "skipped": [{"image": str(path), "reason": reason} for path, reason in self.skipped.items()],
            "warnings": self.warnings,
        }

    def describe(self) -> str:
        lens, width = self.fit.lens, max(len(view.path.name) for view in self.views)
        lines = [
            f"{view.path.name:{width}}  {len(view.pixels):4} corners  {error:5.2f} px"
            for view, error in zip(self.views, self.fit.errors, strict=True)
        ]
        lines += [
            f"{lens.width}×{lens.height} {lens.model}: fx {lens.fx:.1f}, fy {lens.fy:.1f}"
            f" (±{self.fit.focal_uncertainty:.2%}), cx {lens.cx:.1f}, cy {lens.cy:.1f}",
            f"Error {self.fit.error:.2f} px over {len(self.views)} views, which cover {self.coverage:.0%} of the image"
            f" and {self.tilt:.0f}° of tilt",
        ]
        return "\n".join(lines)


def calibrate_camera(
    paths: Sequence[Path], board: Board, fisheye: bool = False, guess: Lens | None = None
) -> CameraCalibration:
    if len(paths) > MAX_IMAGES:
        raise RondoError(f"{len(paths):,} images are over the limit of {MAX_IMAGES}; 20 varied views are enough")
    if len(board.corners) < MIN_CORNERS:
        raise RondoError(f"{board} has under {MIN_CORNERS} inner corners, too few for a lens; use a finer board")
    views, size, skipped = _find_views(paths, board)
    if guess:
        if not guess.has_shape(*size, tolerance=0.01):
            raise RondoError(f"--guess is of a {guess.width}×{guess.height} camera, and the images are {_text(size)}")
        guess = guess.resized(*size)

    fit = fit_intrinsics(views, size, fisheye, guess)
    # One at a time, because a bad view raises the error of the good ones.
    for _ in range(min(len(views) // 4, len(views) - MIN_VIEWS)):
        worst = int(fit.errors.argmax())
        if fit.errors[worst] < max(3 * np.median(fit.errors), GOOD_ERROR * max(size) / 2):
            break
        skipped[views.pop(worst).path] = "its error is far above the others', as from blur, motion or a bent board"
        fit = fit_intrinsics(views, size, fisheye, guess)

    if not fit.error < MAX_ERROR * max(size):
        raise RondoError(f"the best lens is {fit.error:.0f} px off; check --board and --model, and use one camera")
    calibration = CameraCalibration(fit, views, skipped)
    # Copies of one view, as from a board that never moved, shrink the uncertainty and add nothing.
    if calibration.tilt < MIN_TILT or not fit.focal_uncertainty < MAX_UNCERTAINTY:
        raise RondoError("these views leave the focal length open; hold the board close, and tilt it a new way in each")
    return calibration


def _find_views(paths: Sequence[Path], board: Board) -> tuple[list[View], tuple[int, int], dict[Path, str]]:
    skipped: dict[Path, str] = {}
    views, sizes, unseen = [], {}, False
    for path, image in read_each(tqdm(paths, "Finding the board", unit="image", leave=False, disable=None), skipped):
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        found = board.detect(grey)
        if found is None:
            unseen = True
            skipped[path] = "too blurred to find the board" if _is_blurred(grey) else "no board in sight"
        elif len(found[0]) < MIN_CORNERS:
            skipped[path] = f"under {MIN_CORNERS} of the board's corners show"
        else:
            views.append(View(path, *found))
            sizes[path] = grey.shape[1], grey.shape[0]

    # Another size may be another crop of the sensor, and a photo that was turned may have been turned either way.
    size, count = Counter(sizes.values()).most_common(1)[0] if views else ((0, 0), 0)
    if views and count <= len(views) / 2:
        last_of_size = {other: path for path, other in sizes.items()}
        examples = ", ".join(f"{path.name} is {_text(other)}" for other, path in last_of_size.items())
        raise RondoError(f"the images have mixed sizes ({examples}); give those of the size that the robot uses")
    for path, other in sizes.items():
        if other != size:
            turned = "; use the camera's own file, not a rotated copy" if other == size[::-1] else ""
            skipped[path] = f"{_text(other)}, where most are {_text(size)}{turned}"
    views = [view for view in views if view.path not in skipped]

    if len(views) < MIN_VIEWS:
        problem = f"{board} is usable in {len(views)} of {len(paths)} images, and {MIN_VIEWS} views are the least"
        raise RondoError(". ".join([problem, *summarise_skipped(skipped), *[HINTS[board.kind]] * unseen]))
    return views, size, skipped


def _is_blurred(grey: np.ndarray) -> bool:
    """Whether even the sharpest edges take many pixels to cross the image's range of brightness."""
    small = cv2.resize(grey, (640, 640), interpolation=cv2.INTER_AREA).astype(np.float32)
    contrast = np.ptp(np.percentile(small, (1, 99)))
    return bool(contrast > 30 and contrast / 640 > BLURRED_EDGE * np.percentile(np.hypot(*np.gradient(small)), 99.9))


def _text(size: tuple[int, int]) -> str:
    return f"{size[0]}×{size[1]}"
