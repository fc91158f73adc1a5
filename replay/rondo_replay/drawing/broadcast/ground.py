"""What is painted on the ground: a picture of it from above."""

from dataclasses import dataclass

import cv2
import numpy as np

from rondo_replay.drawing.colours import Colour

GRASS, MOWN, SURROUND = (54, 132, 66), (63, 146, 74), (17, 23, 36)
TILE, TEXELS_A_METRE = 0.5, 200


@dataclass(frozen=True)
class FloorTexture:
    texels: np.ndarray
    """RGB. Columns go along x, and rows against y."""
    centre: complex
    scale: float
    """Texels a metre."""
    beyond: Colour | None = SURROUND
    """The colour outside it. With none, it repeats without end."""

    def __call__(self, places: np.ndarray, pixels: tuple[int, int]) -> np.ndarray:
        """As a `Floor`."""
        size, scale = np.array(self.texels.shape[1::-1]), self.scale * np.array([1, -1])
        shift = (size - 1) / 2 - scale * [self.centre.real, self.centre.imag]
        if not self.beyond:  # OpenCV counts texels in 16 bits, so the count starts again near the camera.
            shift -= size * np.round((scale * places[-1, 0] + shift) / size)
        lookup = cv2.transform(places, np.column_stack([np.diag(scale), shift]))
        # Far ground is foreshortened, and its lines would flicker with one sample in each row of pixels.
        lookup = cv2.resize(lookup, (pixels[0], 2 * pixels[1]))
        border = cv2.BORDER_CONSTANT if self.beyond else cv2.BORDER_WRAP
        fine = cv2.remap(self.texels, lookup, None, cv2.INTER_LINEAR, None, border, self.beyond or 0)
        return cv2.resize(fine, pixels)


def lawn(grain: bool) -> FloorTexture:
    """One without end, mown in squares of `TILE` metres, against which a robot's progress shows."""
    side = round(TILE * TEXELS_A_METRE)
    squares = np.kron(np.indices((4, 4)).sum(0) % 2, np.ones((side, side), int))
    return FloorTexture(grassy(np.array([GRASS, MOWN], np.uint8)[squares], grain), 0j, TEXELS_A_METRE, None)


def grassy(texels: np.ndarray, grain: bool) -> np.ndarray:
    blades = 7 * grain * np.random.default_rng(0).standard_normal((*texels.shape[:2], 1), np.float32)
    return cv2.GaussianBlur((texels + blades).clip(0, 255).astype(np.uint8), (0, 0), 0.6)
