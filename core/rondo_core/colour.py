"""The map from a robot camera's colours to a room's, and its file."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import Field

from rondo_core.errors import RondoError
from rondo_core.settings import Settings, read_settings

Weight = Annotated[float, Field(ge=-20, le=20)]
Triple = tuple[Weight, Weight, Weight]


class ColourFit(Settings):
    """room = matrix · robot^gamma + offset, with red, green and blue from 0 to 1. The defaults change nothing."""

    format_version: Literal[1] = 1
    room: str = ""
    """The room that it was fitted to, for the record."""
    swap_red_blue: bool = False
    """The camera's driver says RGB and sends BGR, or the other way round. They are swapped before the rest."""
    gamma: float = Field(1.0, ge=0.2, le=5)
    matrix: tuple[Triple, Triple, Triple] = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
    """A row for each of the room's red, green and blue."""
    offset: Triple = (0, 0, 0)

    def apply(self, image: np.ndarray) -> np.ndarray:
        """RGB uint8 `[..., 3]`, from the robot's colours to the room's."""
        if image.dtype != np.uint8 or image.shape[-1:] != (3,):
            raise ValueError(f"expected uint8 [..., 3], and received {image.dtype} {list(image.shape)}")
        curve, affine = _tables(self)
        mixed = cv2.transform(cv2.LUT(image.reshape(1, -1, 3), curve), affine)
        return np.rint(mixed).clip(0, 255).astype(np.uint8).reshape(image.shape)


@lru_cache(maxsize=16)
def _tables(fit: ColourFit) -> tuple[np.ndarray, np.ndarray]:
    matrix = np.fliplr(fit.matrix) if fit.swap_red_blue else fit.matrix
    return np.linspace(0, 1, 256, dtype=np.float32) ** fit.gamma, 255.0 * np.column_stack([matrix, fit.offset])


def read_colour(path: Path) -> ColourFit:
    fit = read_settings(ColourFit, path)
    # Every key has a default, so a file that was cut short would otherwise pass as a fit that changes little.
    for key in ("gamma", "matrix", "offset"):
        if key not in fit.model_fields_set:
            raise RondoError(f"{path} has no '{key}'; name a file that `rondo calibrate colour` wrote")
    return fit
