"""A camera's intrinsics, and ROS's `camera_info` YAML."""

import math
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np
from pydantic import Field, model_validator

from rondo_core.atomic import write_text
from rondo_core.errors import RondoError
from rondo_core.lens_model import COEFFICIENTS, lens_model
from rondo_core.settings import Settings, validate, yaml_text
from rondo_core.yaml_file import MAX_BYTES, YamlFile

CAMERA_INFO_KEYS = {
    "width": "image_width",
    "height": "image_height",
    "distortion": "distortion_coefficients.data",
}
OTHER_FORMATS = {
    b"distortion_coeffs:": "a Kalibr camchain",
    b"opencv-matrix": "an OpenCV FileStorage file",
    b"%YAML:1.0": "an OpenCV FileStorage file",
    b"[image]": "ROS's older INI format, as in ost.txt",
}
"""By text that gives each away."""
MAX_SKEW = 0.01
"""As a share of fx. A lens has none here, and this much moves a ray by under half a degree."""
SHAPE_TOLERANCE = 0.02
"""Between two ratios of width to height that count as one."""
FROM_OPTICAL = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]], float)
"""Takes a vector from OpenCV's axes (right, down, forward) to a ROS link's (forward, left, up)."""


class Lens(Settings):
    """As in OpenCV and ROS: lengths are in pixels, and the centre of the top left pixel is (0, 0)."""

    width: int = Field(ge=1, le=20_000)
    height: int = Field(ge=1, le=20_000)
    fx: float = Field(gt=0)
    fy: float = Field(gt=0)
    cx: float
    cy: float
    model: Literal["plumb_bob", "rational_polynomial", "equidistant"] = "plumb_bob"
    distortion: tuple[float, ...] = ()
    """k1, k2, p1, p2, k3 and then k4, k5, k6; for a fisheye, which is `equidistant`, k1 to k4. The rest are 0."""

    @model_validator(mode="after")
    def _coefficients_fit(self) -> "Lens":
        if any(self.distortion[COEFFICIENTS[self.model] :]):
            raise ValueError(f"{self.model} has {COEFFICIENTS[self.model]} coefficients, not {len(self.distortion)}")
        return self

    @property
    def matrix(self) -> np.ndarray:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    @property
    def coefficients(self) -> np.ndarray:
        return np.pad(self.distortion, (0, 8))[: COEFFICIENTS[self.model]]

    def has_shape(self, width: int, height: int, tolerance: float = SHAPE_TOLERANCE) -> bool:
        return math.isclose(width / height, self.width / self.height, rel_tol=tolerance)

    def looks_sideways(self) -> bool:
        """Whether it is a fisheye with a corner 90° or more from its axis. OpenCV's model ends there."""
        if self.model != "equidistant":
            return False
        corner = np.maximum((self.cx, self.cy), (self.width - 1 - self.cx, self.height - 1 - self.cy))
        angles = np.linspace(0, math.pi / 2, 91)
        radii = angles * np.polynomial.polynomial.polyval(angles**2, [1, *self.coefficients])
        return bool((np.diff(radii) > 0).all() and radii[-1] <= np.hypot(*corner / (self.fx, self.fy)))

    def has_every_ray(self) -> bool:
        """False where the distortion folds back short of the corners, as it may beyond where the board was."""
        coarse = self.resized(40, 30)
        pixels = np.stack(np.meshgrid(np.arange(40), np.arange(30)), -1)
        return bool(np.abs(coarse.project(coarse.rays()) - pixels).max() < 0.05)

    def resized(self, width: int, height: int) -> "Lens":
        """Of the same picture, stretched to another size."""
        x, y = width / self.width, height / self.height
        centre = {"cx": (self.cx + 0.5) * x - 0.5, "cy": (self.cy + 0.5) * y - 0.5}
        return self.model_copy(update={"width": width, "height": height, "fx": self.fx * x, "fy": self.fy * y} | centre)

    def rays(self) -> np.ndarray:
        """The unit vector through the centre of each pixel, `[row, column, 3]`, in OpenCV's axes."""
        return self.unproject(np.stack(np.meshgrid(np.arange(self.width), np.arange(self.height)), -1))

    def unproject(self, pixels: np.ndarray) -> np.ndarray:
        """The unit vectors `[..., 3]` through pixels `[..., 2]`, in OpenCV's axes."""
        until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-8)
        pinhole = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)  # OpenCV 4's name for it, on a robot.
        undistort = cv2.fisheye.undistortPoints if self.model == "equidistant" else pinhole
        points = pixels.reshape(-1, 1, 2).astype(float)
        flat = undistort(points, self.matrix, self.coefficients, R=None, P=None, criteria=until)
        rays = np.concatenate([flat.reshape(pixels.shape), np.ones((*pixels.shape[:-1], 1))], -1)
        return rays / np.linalg.norm(rays, axis=-1, keepdims=True)

    def project(self, points: np.ndarray) -> np.ndarray:
        """The pixels `[..., 2]` of points `[..., 3]` in OpenCV's axes, which must lie ahead of the camera."""
        project = cv2.fisheye.projectPoints if self.model == "equidistant" else cv2.projectPoints
        zero = np.zeros(3)
        pixels, _ = project(points.reshape(-1, 1, 3).astype(float), zero, zero, self.matrix, self.coefficients)
        return pixels.reshape(*points.shape[:-1], 2)


def read_camera_info(path: Path) -> Lens:
    mend = "name a ROS camera_info file, as `rondo calibrate camera` writes"
    try:
        file = YamlFile.read(path)
    except RondoError as error:
        raise RondoError(f"{_other_format(path) or error}; {mend}") from None
    values = file.values
    try:
        fx, skew, cx, zero, fy, cy, *last_row = _numbers(file, "camera_matrix", least=9)
        lens = {"width": values["image_width"], "height": values["image_height"]}
        lens |= {"fx": fx, "fy": fy, "cx": cx, "cy": cy, "distortion": _numbers(file, "distortion_coefficients")}
    except KeyError as key:
        raise RondoError(f"{_other_format(path) or f'{path} has no {key}'}; {mend}") from None
    if fx == 0:
        raise RondoError(f"{path} is of a camera that was never calibrated; run `rondo calibrate camera`")
    # MATLAB's matrix is the transpose, which would pass for a camera with its centre in a corner.
    if [zero, *last_row] != [0, 0, 0, 1]:
        raise file.error(("camera_matrix",), "should be, row by row, [fx, 0, cx, 0, fy, cy, 0, 0, 1]")
    if abs(skew) > MAX_SKEW * abs(fx):
        raise file.error(("camera_matrix",), f"has a skew of {skew:g}, which Rondo cannot model; calibrate without one")
    names = dict.fromkeys(("fx", "fy", "cx", "cy"), "camera_matrix.data") | CAMERA_INFO_KEYS
    return validate(Lens, lens | {"model": lens_model(file, len(lens["distortion"]))}, file.naming(**names))


def _other_format(path: Path) -> str | None:
    with suppress(OSError), path.open("rb") as file:
        content = file.read(MAX_BYTES)
        return next((f"{path} is {name}" for sign, name in OTHER_FORMATS.items() if sign in content), None)
    return None


def _numbers(file: YamlFile, matrix: str, least: int = 0) -> list[float]:
    try:
        data = file.values[matrix]["data"]
        if isinstance(data, list) and len(data) >= least and not any(isinstance(value, bool) for value in data):
            return [float(value) for value in data]
    except (TypeError, ValueError, OverflowError):
        pass
    raise file.error((matrix,), f"needs `data`, a flat list of {least or 'its'} numbers")


def write_camera_info(path: Path, lens: Lens, name: str = "camera") -> None:
    def matrix(values: np.ndarray) -> dict[str, Any]:
        return {"rows": values.shape[0], "cols": values.shape[1], "data": values.ravel().tolist()}

    info = {
        "image_width": lens.width,
        "image_height": lens.height,
        "camera_name": name,
        "camera_matrix": matrix(lens.matrix),
        "distortion_model": lens.model,
        "distortion_coefficients": matrix(lens.coefficients[None]),
        "rectification_matrix": matrix(np.eye(3)),
        "projection_matrix": matrix(np.pad(lens.matrix, ((0, 0), (0, 1)))),
    }
    write_text(path, yaml_text(info, compact=True))
