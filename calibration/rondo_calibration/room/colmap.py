"""The views of a COLMAP model."""

from pathlib import Path, PureWindowsPath

import numpy as np
import pycolmap

from rondo_calibration.room.capture import View
from rondo_core.errors import RondoError
from rondo_core.lens import Lens
from rondo_core.settings import validate

PINHOLES = ("SIMPLE_PINHOLE", "PINHOLE", "SIMPLE_RADIAL", "RADIAL", "OPENCV", "FULL_OPENCV")
FISHEYES = ("SIMPLE_RADIAL_FISHEYE", "RADIAL_FISHEYE", "OPENCV_FISHEYE")


def find_model(folder: Path) -> Path | None:
    """The model that `folder` is, or that lies where COLMAP and nerfstudio put it in a project."""
    places = (folder / place for place in (".", "0", "sparse", "sparse/0", "colmap/sparse/0"))
    return next((at for at in places if (at / "cameras.bin").exists() or (at / "cameras.txt").exists()), None)


def read_model(folder: Path) -> list[View]:
    """Its photos are sought in an `images` folder up to three levels above it, and in those folders themselves.

    Views come in the order of COLMAP's numbers for them.
    """
    pycolmap.logging.minloglevel = int(pycolmap.logging.FATAL)
    try:
        model = pycolmap.Reconstruction(folder)
    except (ValueError, RuntimeError, IndexError, MemoryError):
        raise RondoError(f"{folder} is not a whole COLMAP model, with cameras, images and points3D") from None
    names = [PureWindowsPath(image.name).as_posix() for image in model.images.values()]
    above = [folder.resolve(), *folder.resolve().parents][:4]
    places = [*(at / "images" for at in above), *above]
    return views_of(model, max(places, key=lambda at: sum((at / name).is_file() for name in names)))


def views_of(model: pycolmap.Reconstruction, photos: Path) -> list[View]:
    views = []
    for image in sorted(model.images.values(), key=lambda image: image.image_id):
        if image.has_pose:
            name, pose = PureWindowsPath(image.name).as_posix(), image.cam_from_world().inverse().matrix()
            points = (model.point3D(point.point3D_id) for point in image.get_observation_points2D())
            landmarks = np.reshape([point.xyz for point in points if point.track.length() > 2], (-1, 3))
            views.append(View(name, photos / name, _lens(image.camera, name), pose[:, 3], pose[:, :3], landmarks))
    return views


def _lens(camera: pycolmap.Camera, photo: str) -> Lens:
    if camera.model_name not in PINHOLES + FISHEYES:
        known = ", ".join(PINHOLES + FISHEYES)
        raise RondoError(f"{photo} has COLMAP's camera model {camera.model_name}; Rondo reads {known}")
    values = dict(zip(camera.params_info.split(", "), camera.params, strict=True))
    values["k1"] = values.get("k1", values.get("k", 0))
    fisheye = camera.model_name in FISHEYES
    order = "k1 k2 k3 k4" if fisheye else "k1 k2 p1 p2 k3 k4 k5 k6"
    lens = {"width": camera.width, "height": camera.height, "fx": camera.focal_length_x, "fy": camera.focal_length_y}
    # COLMAP puts the centre of the first pixel at 0.5.
    lens |= {"cx": values["cx"] - 0.5, "cy": values["cy"] - 0.5}
    model = "equidistant" if fisheye else "rational_polynomial"
    return validate(Lens, lens | {"model": model, "distortion": [values.get(k, 0) for k in order.split()]}, photo)
