"""From a picture of a robot's own camera to the frame that its policy trained on."""

import math
from typing import Any

import cv2
import numpy as np

from rondo_core.camera import Camera
from rondo_core.colour import ColourFit
from rondo_core.errors import RondoError
from rondo_core.lens import Lens
from rondo_core.pictures import Size, read_picture

SAMPLES = 4
"""Each pixel of a frame is the mean of at least this many across and down, where the picture has them."""
MOST_UNSEEN = 0.15
"""Of the trained view. Two cameras of one make differ by a few per cent, and the nearest edge fills that in."""


class Framer:
    """`lens` is the robot's own. Without one, its camera is taken to be the one of training."""

    def __init__(self, camera: Camera, lens: Lens | None = None, colour: ColourFit | None = None) -> None:
        self._camera, self._colour = camera, colour
        self._fine = (SAMPLES * camera.size[0], SAMPLES * camera.size[1])
        self._warp = _Warp(lens, camera.lens.resized(*self._fine)) if lens else None
        self.cropped = False
        """The latest picture had another shape than in training, and only its middle was used."""

    def frame(self, message: Any, swap_red_blue: bool = False) -> np.ndarray:
        """uint8 `[row, column, 3]` in RGB, from an Image or a CompressedImage. Errors are `read_picture`'s kind.

        `swap_red_blue` is for a driver that sends another order than it states. The colour fit may say so too, and
        they are then swapped once.
        """
        if self._warp:
            picture = self._warp.apply(read_picture(message, self._warp.size))
        else:
            picture = self._middle(read_picture(message, self._fine))
        frame = cv2.resize(picture, self._camera.size, interpolation=cv2.INTER_AREA)
        if swap_red_blue and not (self._colour and self._colour.swap_red_blue):
            frame = cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)
        return self._colour.apply(frame) if self._colour else frame

    def _middle(self, picture: np.ndarray) -> np.ndarray:
        """Stretching would turn a ball into an egg. A picture of the frame's own size is a frame already."""
        (height, width, _), trained = picture.shape, self._camera.lens
        self.cropped = (width, height) != self._camera.size and not trained.has_shape(width, height)
        if not self.cropped:
            return picture
        scale = min(width / trained.width, height / trained.height)
        left, top = int(width - scale * trained.width) // 2, int(height - scale * trained.height) // 2
        return picture[top : height - top, left : width - left]


class _Warp:
    """Shows a picture of one lens as another would have taken it."""

    def __init__(self, own: Lens, trained: Lens) -> None:
        self._own, rays = own, trained.rays()
        pixels = own.project(rays)
        inside = (abs(pixels + 0.5 - (own.width / 2, own.height / 2)) <= (own.width / 2, own.height / 2)).all(-1)
        # Far outside its picture, a lens's polynomial may fold back into it.
        inside &= rays[..., 2] >= own.resized(trained.width, trained.height).rays()[..., 2].min() - 1e-3
        if 1 - inside.mean() > MOST_UNSEEN:
            raise RondoError(
                f"this camera's view is too narrow: it spans {_span(own)}, and misses {1 - inside.mean():.0%} of the "
                f"{_span(trained)} that the policy trained on; use a wider lens or sensor mode, "
                "or train with this file as camera.lens"
            )
        # The picture is first shrunk until the samples are about a pixel apart, or they would miss what lies between.
        spacing = float(np.median(np.linalg.norm(np.diff(pixels, axis=1), axis=-1)))
        factor = 2 ** max(0, round(math.log2(spacing)))
        self.size: Size = (max(1, own.width // factor), max(1, own.height // factor))
        self._x, self._y = cv2.split(own.resized(*self.size).project(rays).astype(np.float32))

    def apply(self, picture: np.ndarray) -> np.ndarray:
        if not self._own.has_shape(*picture.shape[1::-1]):
            raise RondoError(
                f"is {picture.shape[1] / picture.shape[0]:.2f} times as wide as high, and its lens was calibrated at "
                f"{self._own.width} × {self._own.height}; set the driver to that size, or calibrate it again"
            )
        small = cv2.resize(picture, self.size, interpolation=cv2.INTER_AREA)
        return cv2.remap(small, self._x, self._y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _span(lens: Lens) -> str:
    """The field of view, through the middle of the picture."""
    across, down = lens.resized(501, 1).rays()[0], lens.resized(1, 501).rays()[:, 0]
    return " × ".join(f"{math.degrees(math.acos(rays[0] @ rays[-1])):.0f}°" for rays in (across, down))
