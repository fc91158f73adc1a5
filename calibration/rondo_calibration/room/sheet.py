"""The picture of `rondo room check`."""

import textwrap
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rondo_calibration.room.check import Check
from rondo_core.charts import save_chart

COLUMNS = 8


def write_sheet(check: Check, path: Path) -> None:
    figure = Figure(figsize=(2 * COLUMNS, 13.5 if check.held_out else 9), layout="constrained")
    photos, robots, plan = figure.subfigures(
        3, height_ratios=(3 if check.held_out else 0.5, 2, 2.4), squeeze=False
    ).flat
    photos.suptitle(check.summary())
    worst = sorted(check.held_out, key=lambda view: view.psnr(view.bake))[:COLUMNS]
    grid = photos.subplots(3, COLUMNS) if worst else np.empty((3, 0), object)
    robot_grid = robots.subplots(2, COLUMNS)
    for axes in (*grid.flat, *robot_grid.flat):
        axes.set_axis_off()
    for view, (photo, nerf, bake) in zip(worst, grid.T, strict=False):
        assert view.photo is not None
        _show(photo, view.photo, view.name[-24:])
        _show(nerf, view.nerf, f"{check.survey.title}, nine rays: {view.psnr(view.nerf):.1f} dB")
        _show(bake, view.bake, f"bake, one ray: {view.psnr(view.bake):.1f} dB")
    robots.suptitle(f"From a robot: {check.survey.title} above, bake below")
    for view, (nerf, bake) in zip(check.robot, robot_grid.T, strict=False):
        _show(nerf, view.nerf, view.name)
        _show(bake, view.bake, f"{view.psnr(view.bake):.1f} dB")

    floor, coverage, notes = plan.subplots(1, 3)
    (x, y), (a, b, _) = check.room.info.floor, check.room.info.clear
    floor.imshow(check.room.floor, origin="lower", extent=(-x, x, -y, y))
    floor.plot([-a, a, a, -a, -a], [-b, -b, b, b, -b], color="white", linewidth=0.8)
    floor.set_title("The baked floor and the arena, in metres", fontsize=10)
    if check.survey.has_photos:
        counts = coverage.imshow(check.survey.floor_photos, origin="lower", extent=(-a, a, -b, b), vmin=0)
        coverage.plot(*check.survey.cameras[:, :2].T, ".", color="red")
        coverage.set_title("Photos of each part of the floor, and the cameras", fontsize=10)
        plan.colorbar(counts, ax=coverage)
    else:
        coverage.set_axis_off()
    notes.set_axis_off()
    text = "\n\n".join(textwrap.fill(warning, 70) for warning in check.warnings)
    notes.text(0, 1, text or "No warnings.", verticalalignment="top", fontsize=9)
    save_chart(figure, path, dpi=90)


def _show(axes: Axes, picture: np.ndarray, title: str) -> None:
    axes.imshow(np.clip(picture, 0, 1), interpolation="nearest")
    axes.set_title(title, fontsize=9, parse_math=False)
