"""A picture of a robot's model, by casting rays: it needs no OpenGL."""

from collections.abc import Collection
from pathlib import Path

import mujoco
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rondo_core.atomic import replacing
from rondo_replay.drawing.looks import geom_colours
from rondo_sim.robots.model_file import UNDRAWN

SIDE, OVERSAMPLING, CAPTION = 320, 2, 26
VIEWS = {"from the front left": (0.7, 0.45), "from the left": (np.pi / 2, 0.0), "from above": (-np.pi / 2, 1.57)}
"""The bearing and the elevation of the camera, in radians."""
DISTANCE = 8.0
"""In radii of the robot's bounding sphere."""
PAPER, SOLID, AT_FAULT = np.array([[245, 245, 242], [110, 150, 200], [230, 50, 50]])
SIZE = SIDE * len(VIEWS), 2 * (SIDE + CAPTION)


def write_portrait(model: mujoco.MjModel, data: mujoco.MjData, at_fault: Collection[str], path: Path) -> None:
    """A row of views of how it looks, and one of what collides. The links `at_fault` are red."""
    faulty = np.array([model.body(body).name in at_fault for body in model.geom_bodyid], bool)[:, None]
    rows = {
        "Looks": (model.geom_group < UNDRAWN, 40 + 200 * geom_colours(model)[:, :3]),
        "Collides": (model.geom_contype | model.geom_conaffinity > 0, SOLID),
    }
    sheet = Image.new("RGB", SIZE, tuple(PAPER))
    pen, font, groups = ImageDraw.Draw(sheet), ImageFont.load_default(14), model.geom_group.copy()
    for row, (title, (shown, colours)) in enumerate(rows.items()):
        model.geom_group[:] = ~shown
        for column, (view, angles) in enumerate(VIEWS.items()):
            corner = column * SIDE, row * (SIDE + CAPTION)
            picture, metres = _view(model, data, np.where(faulty, AT_FAULT, colours), *angles)
            sheet.paste(picture, (corner[0], corner[1] + CAPTION))
            pen.text((corner[0] + 8, corner[1] + 6), f"{title}, {view}: {metres:.2g} m across", "black", font)
    model.geom_group[:] = groups
    with replacing(path) as draft:
        sheet.save(draft, Image.registered_extensions()[path.suffix.lower()])


def _view(
    model: mujoco.MjModel, data: mujoco.MjData, colours: np.ndarray, bearing: float, elevation: float
) -> tuple[Image.Image, float]:
    """Of the geoms of group 0, and its width in metres."""
    reach = model.geom_rbound[:, None]
    low, high = (data.geom_xpos - reach).min(0, initial=0), (data.geom_xpos + reach).max(0, initial=1e-3)
    centre, radius, side = (low + high) / 2, 0.55 * (high - low).max(), SIDE * OVERSAMPLING
    back = np.array([np.cos(bearing) * np.cos(elevation), np.sin(bearing) * np.cos(elevation), np.sin(elevation)])
    right = np.array([-np.sin(bearing), np.cos(bearing), 0])
    up, marks = np.cross(back, right), np.linspace(-1, 1, side)
    rays = (marks[:, None] * right - marks[:, None, None] * up - DISTANCE * back).reshape(-1, 3)
    geoms, distances, normals = np.empty(len(rays), np.int32), np.empty(len(rays)), np.empty_like(rays)
    eye, first_group = centre + DISTANCE * radius * back, np.array([1, 0, 0, 0, 0, 0], np.uint8)
    hits = geoms, distances, normals.ravel()
    mujoco.mj_multiRay(model, data, eye, rays.ravel(), first_group, 1, -1, *hits, len(rays), mujoco.mjMAXVAL)
    lamp = (back + 0.7 * up - 0.4 * right) / 1.28
    lit = np.vstack([colours, PAPER])[geoms] * (0.45 + 0.6 * abs(normals @ lamp))[:, None]
    pixels = np.where(geoms[:, None] >= 0, lit, PAPER).clip(0, 255).astype(np.uint8).reshape(side, side, 3)
    return Image.fromarray(pixels).reduce(OVERSAMPLING), 2 * radius
