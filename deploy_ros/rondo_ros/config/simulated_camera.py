"""From a frame of training to the picture that a robot's own camera would give: `Framer`, the other way round."""

from collections.abc import Sequence

import cv2
import numpy as np

from rondo_core.camera import Camera
from rondo_core.colour import ColourFit
from rondo_core.frames import SAMPLES
from rondo_core.lens import Lens


class SimulatedCamera:
    """What lies outside the trained view is filled from its edge, and colours that the camera cannot give are lost."""

    def __init__(self, trained: Camera, lens: Lens | None, colour: ColourFit | None, swap_red_blue: bool) -> None:
        self._colour, self._swap = colour, swap_red_blue or bool(colour and colour.swap_red_blue)
        self._maps: Sequence[np.ndarray] = ()
        if lens:
            # Fine enough that each pixel of the frame keeps several of its own, however wide the lens is.
            scale = min(1.0, 2 * SAMPLES * trained.lens.resized(*trained.size).fx / lens.fx)
            rays = lens.resized(round(scale * lens.width), round(scale * lens.height)).rays()
            self._maps = cv2.split(trained.lens.resized(*trained.size).project(rays).astype(np.float32))

    def picture(self, frame: np.ndarray) -> np.ndarray:
        """Both are uint8 `[row, column, 3]`."""
        if colour := self._colour:
            light = (frame / 255 - colour.offset) @ np.linalg.pinv(colour.matrix).T
            frame = np.rint(255 * light.clip(0, 1) ** (1 / colour.gamma)).astype(np.uint8)
        if self._maps:
            x, y = self._maps
            frame = cv2.remap(frame, x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
        return frame[..., ::-1] if self._swap else frame
