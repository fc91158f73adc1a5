"""The views of a `transforms.json`, as nerfstudio and instant-ngp write it."""

import math
from contextlib import suppress
from itertools import chain
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from PIL import Image

from rondo_calibration.images import SUFFIXES
from rondo_calibration.room.capture import View
from rondo_calibration.room.json_file import read_json
from rondo_core.errors import RondoError
from rondo_core.lens import Lens
from rondo_core.settings import validate

FROM_OPENCV = np.diag([1.0, -1, -1])
"""To the file's camera axes, which are OpenGL's: right, up, back."""


def read_transforms(path: Path) -> list[View]:
    """In the order of their names, missing photos included."""
    values = read_json(path)
    if not isinstance(values.get("frames"), list):
        raise RondoError(f"{path} has no list of 'frames'; name a transforms.json of nerfstudio or instant-ngp")
    views = []
    for number, frame in enumerate(values["frames"], 1):
        where = f"{path}, frame {number}"
        try:
            views.append(_view(values | frame, path.parent, where))
        except KeyError as key:
            raise RondoError(f"{where} has no {key}") from None
        except (TypeError, ValueError, IndexError, ArithmeticError) as error:
            raise RondoError(f"{where} has a value of the wrong kind: {error}") from None
    return sorted(views, key=lambda view: view.name)


def _view(frame: dict[str, Any], folder: Path, where: str) -> View:
    path, pose = _find(PureWindowsPath(frame["file_path"]), folder), np.array(frame["transform_matrix"], float)
    if pose.shape not in ((3, 4), (4, 4)) or not np.isfinite(pose).all() or not _is_rotation(pose[:3, :3]):
        raise RondoError(f"{where}: transform_matrix should be 4 rows of 4 numbers, a rotation and a translation")
    rotation = pose[:3, :3] / np.cbrt(np.linalg.det(pose[:3, :3])) @ FROM_OPENCV
    name = PureWindowsPath(frame["file_path"]).with_name(path.name).as_posix()
    return View(name, path, _lens(frame, path, where), pose[:3, 3], rotation, np.zeros((0, 3)))


def _is_rotation(matrix: np.ndarray) -> bool:
    """Up to a scale, which some exporters leave in."""
    stretches = np.linalg.svd(matrix, compute_uv=False)
    return np.linalg.det(matrix) > 0 and stretches[0] < 1.01 * stretches[2]


def _find(written: PureWindowsPath, folder: Path) -> Path:
    """A file from another machine may name a folder that has moved, in another case, or with no suffix."""
    for first in range(len(written.parts)):
        path = folder / PureWindowsPath(*written.parts[first:]).as_posix()
        if path.is_file():
            return path
        names = {f"{path.name}{suffix}".lower() for suffix in ("", *SUFFIXES)}
        if alike := [other for other in path.parent.glob("*.*") if other.name.lower() in names]:
            return min(alike)
    return folder / written.as_posix()


def _size(photo: Path, where: str) -> dict[str, int]:
    """A missing or damaged photo takes a neighbour's, and is left out later with its own reason."""
    for path in chain([photo], photo.parent.glob("*.*")):
        with suppress(OSError, Image.DecompressionBombError), Image.open(path) as image:
            return {"w": image.width, "h": image.height}
    raise RondoError(f"{where} has no 'w' and 'h', and {photo.parent} has no photo to take them from")


def _lens(frame: dict[str, Any], photo: Path, where: str) -> Lens:
    model = frame.get("camera_model", "OPENCV_FISHEYE" if frame.get("is_fisheye") else "OPENCV")
    if model not in ("OPENCV", "OPENCV_FISHEYE", "PINHOLE", "SIMPLE_PINHOLE", "RADIAL", "SIMPLE_RADIAL"):
        raise RondoError(f"{where}: Rondo reads the camera_model OPENCV or OPENCV_FISHEYE, not {model}")
    if frame.get("is_fisheye") and model != "OPENCV_FISHEYE":
        raise RondoError(f"{where}: is_fisheye contradicts the camera_model {model}; keep the one that is right")
    if other := next(filter(frame.get, ("latlong", "equirectangular", "ftheta_p1")), None):  # instant-ngp's keys.
        raise RondoError(f"{where}: Rondo reads the camera_model OPENCV or OPENCV_FISHEYE, not one with '{other}'")
    if "w" not in frame:
        frame = _size(photo, where) | frame
    width, height = float(frame["w"]), float(frame["h"])
    by_angle = "fl_x" not in frame and "camera_angle_x" in frame
    fx = width / 2 / math.tan(frame["camera_angle_x"] / 2) if by_angle else frame["fl_x"]
    terms = dict(zip(("k1", "k2", "k3", "k4", "p1", "p2"), frame.get("distortion_params", ()), strict=False)) | frame
    fisheye = model == "OPENCV_FISHEYE"
    if terms.get("k4") and not fisheye:
        raise RondoError(f"{where}: tools disagree on what k4 means without a fisheye; fit from the photos instead")
    lens = {"width": width, "height": height, "fx": fx, "fy": frame.get("fl_y", fx)}
    lens |= {"cx": float(frame.get("cx", width / 2)) - 0.5, "cy": float(frame.get("cy", height / 2)) - 0.5}
    order = ("k1", "k2", "k3", "k4") if fisheye else ("k1", "k2", "p1", "p2", "k3")
    distortion = [terms.get(key, 0) for key in order]
    return validate(Lens, lens | {"model": "equidistant" if fisheye else "plumb_bob", "distortion": distortion}, where)
