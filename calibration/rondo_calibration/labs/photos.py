"""Photos of a lab with the printed board on its floor, and the truth about the camera that took them."""

import json
from collections.abc import Iterator
from pathlib import Path

import cv2
import mujoco
import numpy as np
from PIL import Image

from rondo_calibration.boards import FLOOR_BOARD
from rondo_calibration.labs.interior import add_lab
from rondo_calibration.labs.opengl import no_opengl
from rondo_calibration.labs.plans import find_plan
from rondo_calibration.labs.site import GHOST, add_picture
from rondo_calibration.labs.walk import walk
from rondo_core.atomic import replacing, write_text
from rondo_core.errors import RondoError
from rondo_core.lens import Lens

LENS = Lens(width=800, height=600, fx=520, fy=520, cx=399.5, cy=299.5)
"""75 degrees across, as a phone's."""
NOISE = 1.5
"""In grey levels."""
BOARD_DENSITY, BOARD_MARGIN = 1600, 0.02


def photograph(name: str, folder: Path, photos: int, truth: Path | None = None, capture: int = 0) -> None:
    """Write JPEGs in walking order, and to `truth` the lens and each photo's pose as JSON.

    Each `capture` is another walk through the same lab.
    """
    rng = np.random.default_rng(find_plan(name).seed + 1000 * abs(capture))
    if photos < 1:
        raise RondoError(f"--photos must be at least 1, not {photos}")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise RondoError(f"{folder} already exists; name a new or empty folder")
    if truth:
        _check_truth(truth, folder)
    poses = walk(rng, photos)
    files = [f"{index:04}.jpg" for index in range(photos)]
    for file, view in zip(files, _render(_stage(name), poses), strict=True):
        noisy = view + NOISE * rng.standard_normal((*view.shape[:2], 1), np.float32)
        with replacing(folder / file) as draft:
            Image.fromarray(noisy.round().clip(0, 255).astype(np.uint8)).save(draft, quality=92)
    if truth:
        facts = {"lab": name, "board": str(FLOOR_BOARD), "lens": LENS.model_dump(), "camera_axes": "opencv"}
        facts["camera_to_world"] = dict(zip(files, poses.tolist(), strict=True))
        write_text(truth, json.dumps(facts))


def _check_truth(path: Path, folder: Path) -> None:
    """It may take the place of an empty file or of an earlier truth, and of nothing else."""
    if path.suffix.lower() != ".json" or folder.resolve().is_relative_to(path.resolve()):
        raise RondoError(f"--truth {path}: name a file that ends in .json")
    if not (above := next(each for each in path.absolute().parents if each.exists())).is_dir():
        raise RondoError(f"cannot write {path}: {above} is not a folder")
    if path.exists() and not (path.is_file() and _is_truth_or_empty(path)):
        raise RondoError(f"{path} is not a lab's truth, and would be overwritten; name another file, or delete it")


def _is_truth_or_empty(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(1000)
    return not start or (start.startswith(b'{"lab": ') and b'"camera_to_world": ' in start)


def _stage(name: str) -> mujoco.MjModel:
    spec = mujoco.MjSpec()
    add_lab(spec, name)
    page = np.pad(FLOOR_BOARD.picture(BOARD_DENSITY), round(BOARD_MARGIN * BOARD_DENSITY), constant_values=255)
    # Ink is not black, nor paper white.
    material = add_picture(spec, cv2.cvtColor(cv2.convertScaleAbs(page, alpha=0.8, beta=20), cv2.COLOR_GRAY2RGB))
    half = [*np.divide(FLOOR_BOARD.size, 2) + BOARD_MARGIN, 2e-4]
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=half, material=material, **GHOST)
    spec.worldbody.add_camera(fovy=np.degrees(2 * np.arctan(LENS.height / 2 / LENS.fy)))
    spec.visual.global_.offwidth, spec.visual.global_.offheight = LENS.width, LENS.height
    return spec.compile()


def _render(model: mujoco.MjModel, poses: np.ndarray) -> Iterator[np.ndarray]:
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    try:
        renderer = mujoco.Renderer(model, LENS.height, LENS.width)
    except Exception as error:  # Each backend fails with a type of its own.
        raise no_opengl(error) from None
    with renderer:
        for pose in poses:
            # MuJoCo's camera axes are right, up and backward.
            data.cam_xpos[0], data.cam_xmat[0] = pose[:3, 3], (pose[:3, :3] * (1, -1, -1)).ravel()
            renderer.update_scene(data, camera=0)
            yield renderer.render()
