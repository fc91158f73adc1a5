"""The map from a robot camera's colours to a room's, from frames whose poses are unknown.

Matching the median colours gives a first map. Each frame is then placed where the room looks most like it, the
map is fitted to the pixels of those views, and the two steps take turns.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from tqdm import tqdm

from rondo_calibration.images import read_each, summarise_skipped
from rondo_calibration.viewpoints import THUMBNAIL, Viewpoints
from rondo_core.camera import Camera
from rondo_core.colour import ColourFit
from rondo_core.errors import RondoError
from rondo_sim.sensors.camera.room import Room

MIN_FRAMES, GOOD_FRAMES, MOST_USED = 5, 20, 40
MIN_CONTRAST = 2
GOOD_UNEXPLAINED, GOOD_CLIPPED = 0.5, 0.2
GAMMAS = np.geomspace(0.4, 2.5, 31)
CAUTION = 0.01
"""Hues that vary by less than this in the room are not mixed. A grey room says nothing about an orange ball."""
REACHES = ((1, 0.7), (1, 0.7, 0.5), (1, 0.7, 0.5, 0.35, 0.25, 0.18, 0.12, 0.08))
"""Of each search for poses. A new row starts again from the survey, with the better map."""
LIKE_HUES = 0.75
"""The `hue_agreement` above which frames have the room's red and blue."""


@dataclass(frozen=True)
class Placement:
    """Frames beside the views of the room that are most like them, both uint8 `[frame, pixel, 3]`."""

    frames: np.ndarray
    views: np.ndarray
    misses: np.ndarray
    """Of each pixel from its view's, in levels of 255."""
    weights: np.ndarray

    @property
    def hue_agreement(self) -> float:
        """The correlation of red less blue between frames and views: near 1, or negative if those two are swapped.

        Each channel's gain and each pixel's brightness are taken out first, so white balance does not count.
        """
        weights, hues = self.weights.ravel() / self.weights.sum(), []
        for colours in (self.frames, self.views):
            centred = colours.reshape(-1, 3) - weights @ colours.reshape(-1, 3)
            scaled = centred / np.sqrt(weights @ centred**2 + 1e-9)
            brightness, hue = scaled.sum(1), scaled[:, 0] - scaled[:, 2]
            hue -= brightness * (weights @ (hue * brightness)) / (weights @ brightness**2 + 1e-9)
            hues.append(hue / np.sqrt(weights @ hue**2 + 1e-9))
        return float(weights @ (hues[0] * hues[1]))


@dataclass(frozen=True)
class ColourCalibration:
    fit: ColourFit
    frames: int
    before: float
    """Median distance of a pixel from the room's, in levels of 255, as `after` is with the fit."""
    after: float
    unexplained: float
    """What the placed views miss of the frames, as a share of what the frames' median misses."""
    warnings: list[str]

    def figures(self) -> dict[str, Any]:
        figures: dict[str, Any] = {"frames": self.frames, "before": self.before, "after": self.after}
        figures |= {"unexplained": self.unexplained, "warnings": self.warnings}
        return self.fit.model_dump(mode="json", include={"swap_red_blue", "gamma", "matrix", "offset"}) | figures

    def describe(self) -> str:
        return (
            f"A typical pixel of {self.frames} frames was {self.before:.1f} levels of 255 from the room's, "
            f"and is {self.after:.1f} with the fit"
        )


def calibrate_colour(paths: Sequence[Path], room: Room, camera: Camera) -> ColourCalibration:
    if not 0 < camera.position[2] < room.info.clear[2]:
        raise RondoError(f"--height should be in metres, above 0 and below this room's {room.info.clear[2]:g}")
    frames, skipped = _read_frames(paths, camera)
    viewpoints = Viewpoints(room, camera)
    if viewpoints.survey.reshape(-1, THUMBNAIL[0], 3).std(1).mean() < MIN_CONTRAST / 4:
        raise RondoError("the room looks the same from everywhere, so no frame can be placed in it; name a baked room")

    placement, swapped = _place(frames, viewpoints), False
    if placement.hue_agreement < 0:
        other = _place(frames[..., ::-1].copy(), viewpoints)
        if swapped := other.hue_agreement > LIKE_HUES:
            placement = other
    views, misses = placement.views, placement.misses
    fit = _match_pixels(placement.frames, views, placement.weights).model_copy(update={"swap_red_blue": swapped})

    before, after = (float(np.median(_distance(each, views))) for each in (frames, fit.apply(frames)))
    # Any room explains that the floor is below the walls. Only the right one explains how the frames differ.
    unexplained = float(np.median(misses) / max(np.median(_distance(np.median(frames, 0), frames)), 1))
    clipped = _clipped(frames).mean()
    checks = {
        "red and blue are swapped, as when a driver says RGB and sends BGR; the colour file swaps them back": swapped,
        f"only {len(frames)} frames; take {GOOD_FRAMES} or more, facing every way": len(frames) < GOOD_FRAMES,
        f"{clipped:.0%} of the pixels are black or burnt out; change the exposure": clipped > GOOD_CLIPPED,
        "the frames do not look like this room; check --room, --camera, --height and --pitch, and fix the exposure": (
            unexplained > GOOD_UNEXPLAINED
        ),
    }
    warnings = [f"skipped {phrase}" for phrase in summarise_skipped(skipped)]
    warnings += [text for text, failed in checks.items() if failed]
    return ColourCalibration(fit, len(frames), before, after, unexplained, warnings)


def _place(frames: np.ndarray, viewpoints: Viewpoints) -> Placement:
    # The search paints the room in the frames' colours. The other way round, it would settle on a map that turns
    # everything grey, and on views of a blank wall.
    look = _match_medians(viewpoints.survey, frames)
    for reaches in REACHES:
        poses = viewpoints.nearest(frames, look)
        for reach in reaches:
            poses, views = viewpoints.improve(frames, look, poses, reach)
            misses = _distance(look.apply(views), frames)
            weights = (1 + (misses / (2 * np.median(misses) + 0.5)) ** 2) ** -2 * np.where(_clipped(frames), 1e-3, 1)
            look = _match_pixels(views, frames, weights)
    return Placement(frames, views, misses, weights)


def _read_frames(paths: Sequence[Path], camera: Camera) -> tuple[np.ndarray, dict[Path, str]]:
    """Thumbnails uint8 `[frame, pixel, 3]`, spread evenly over `paths`."""
    skipped: dict[Path, str] = {}
    frames, lens = [], camera.lens
    chosen = [paths[round(index)] for index in np.linspace(0, len(paths) - 1, min(len(paths), MOST_USED))]
    for path, image in read_each(tqdm(chosen, "Reading", unit="image", leave=False, disable=None), skipped):
        height, width, _ = image.shape
        frame = cv2.resize(image, THUMBNAIL, interpolation=cv2.INTER_AREA).reshape(-1, 3)
        if not lens.has_shape(width, height):
            skipped[path] = (
                f"{width}×{height} is not the shape of the camera's {lens.width}×{lens.height}; see --camera"
            )
        elif frame.std(0).max() < MIN_CONTRAST:
            skipped[path] = "blank"
        elif not np.ptp(frame, axis=1).any():
            skipped[path] = "has no colour"
        else:
            frames.append(frame)
    if len(frames) < MIN_FRAMES:
        problem = f"{len(frames)} of {len(chosen)} frames are usable, and {MIN_FRAMES} are the least"
        raise RondoError(". ".join([problem, *summarise_skipped(skipped)]))
    return np.stack(frames), skipped


def _match_medians(source: np.ndarray, target: np.ndarray) -> ColourFit:
    gains = np.median(target, (0, 1)) / np.median(source, (0, 1)).clip(min=5)
    return ColourFit(matrix=np.diag(gains.clip(0.1, 10)).tolist())


def _match_pixels(source: np.ndarray, target: np.ndarray, weights: np.ndarray) -> ColourFit:
    """Weighted least squares for each gamma, drawn towards a plain gain on each channel."""
    weights, source, target = weights.ravel() / weights.sum(), source.reshape(-1, 3) / 255, target.reshape(-1, 3) / 255
    target_mean = weights @ target
    weighted = (target - target_mean).T * weights

    def solve(gamma: float) -> tuple[float, ColourFit]:
        curved = source**gamma
        mean = weights @ curved
        spread, shared = ((curved - mean).T * weights) @ (curved - mean), weighted @ (curved - mean)
        plain = np.diag(target_mean / mean.clip(min=1e-3))
        plain *= np.trace(shared @ plain) / max(np.trace(plain @ spread @ plain), 1e-9)
        matrix = (shared + CAUTION**2 * plain) @ np.linalg.inv(spread + CAUTION**2 * np.eye(3))
        residual = np.trace(matrix @ spread @ matrix.T - 2 * shared @ matrix.T + weighted @ (target - target_mean))
        # A narrow range of brightness fits any gamma about as well, and then 1 is the safest.
        cost = residual * (1 + 0.1 * np.log(gamma) ** 2)
        values = {"gamma": gamma, "matrix": matrix, "offset": target_mean - matrix @ mean}
        stored = {name: np.clip(value, -20, 20, dtype=float).round(4).tolist() for name, value in values.items()}
        return cost, ColourFit.model_validate(stored)

    return min(map(solve, GAMMAS), key=lambda solution: solution[0])[1]


def _distance(colours: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.abs(colours.astype(np.float32) - others).mean(-1)


def _clipped(frames: np.ndarray) -> np.ndarray:
    return (frames.max(-1) > 250) | (frames.max(-1) < 5)
