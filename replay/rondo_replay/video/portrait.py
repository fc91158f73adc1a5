"""A picture of a robot's model, for `rondo check`."""

from collections.abc import Collection
from pathlib import Path

import mujoco
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rondo_core.atomic import replacing
from rondo_replay.drawing.camera import Camera
from rondo_replay.drawing.looks import geom_colours
from rondo_replay.drawing.rays import HIDDEN, SOLID, RayCaster
from rondo_sim.robots.model_file import UNDRAWN

SIDE, CAPTION = 320, 26
VIEWS = {"from the front left": (0.7, 0.45), "from the left": (np.pi / 2, 0.0), "from above": (-np.pi / 2, 1.57)}
"""The bearing and the elevation of the camera, in radians."""
DISTANCE = 8.0
"""In radii of the robot's bounding sphere."""
PAPER, COLLIDING, AT_FAULT = np.array([[245, 245, 242], [110, 150, 200], [230, 50, 50]])
SIZE = SIDE * len(VIEWS), 2 * (SIDE + CAPTION)


def write_portrait(model: mujoco.MjModel, data: mujoco.MjData, at_fault: Collection[str], path: Path) -> None:
    """A row of views of how it looks, and one of what collides. The links `at_fault` are red."""
    faulty = np.array([model.body(body).name in at_fault for body in model.geom_bodyid], bool)[:, None]
    rows = {
        "Looks": (model.geom_group < UNDRAWN, 40 + 200 * geom_colours(model)[:, :3]),
        "Collides": (model.geom_contype | model.geom_conaffinity > 0, COLLIDING),
    }
    sheet = Image.new("RGB", SIZE, tuple(PAPER))
    pen, font, groups = ImageDraw.Draw(sheet), ImageFont.load_default(14), model.geom_group.copy()
    for row, (title, (shown, colours)) in enumerate(rows.items()):
        model.geom_group[:] = np.where(shown, SOLID, HIDDEN)
        caster = RayCaster(model, data, np.where(faulty, AT_FAULT, colours).astype(float))
        for column, (view, angles) in enumerate(VIEWS.items()):
            corner = column * SIDE, row * (SIDE + CAPTION)
            picture, metres = _view(model, data, caster, *angles)
            sheet.paste(picture, (corner[0], corner[1] + CAPTION))
            pen.text((corner[0] + 8, corner[1] + 6), f"{title}, {view}: {metres:.2g} m across", "black", font)
    model.geom_group[:] = groups
    with replacing(path) as draft:
        sheet.save(draft, Image.registered_extensions()[path.suffix.lower()])


def _view(
    model: mujoco.MjModel, data: mujoco.MjData, caster: RayCaster, bearing: float, elevation: float
) -> tuple[Image.Image, float]:
    """It, and its width in metres."""
    reach = model.geom_rbound[:, None]
    low, high = (data.geom_xpos - reach).min(0, initial=0), (data.geom_xpos + reach).max(0, initial=1e-3)
    centre, radius = (low + high) / 2, 0.55 * (high - low).max()
    camera = Camera((SIDE, SIDE), centre, bearing + np.pi, elevation, DISTANCE * radius, 2 * np.arctan(1 / DISTANCE))
    pixels = np.full((SIDE, SIDE, 3), PAPER, np.uint8)
    caster.draw_solids(pixels, camera, np.array([-0.4, -0.7, -1]) / 1.28 @ camera.rotation)
    return Image.fromarray(pixels), 2 * radius
