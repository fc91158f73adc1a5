"""How well a field and its bake match photos that neither has seen, and what is wrong with them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rondo_calibration.room import faults
from rondo_calibration.room.capture import View
from rondo_calibration.room.field import Field
from rondo_calibration.room.floor import beyond_board
from rondo_calibration.room.sightlines import PIXEL, robot_rays
from rondo_core.errors import RondoError
from rondo_core.lens import FROM_OPTICAL, Lens
from rondo_sim.sensors.camera.backdrop import room_colours
from rondo_sim.sensors.camera.room import Room

WIDTH, HEIGHT, FINE = 40, 30, 3
"""The NeRF is drawn `FINE` times as large and averaged down, as a photo is. The bake gets one ray a pixel."""
MAX_COMPARED, ROBOT_VIEWS, PROBES = 24, 8, 20_000
MAX_LOSS, MIN_PSNR = 2.0, 20.0


@dataclass(frozen=True)
class Comparison:
    """Pictures are `[30, 40, 3]`, from 0 to 1."""

    name: str
    photo: np.ndarray | None
    nerf: np.ndarray
    nerf_one_ray: np.ndarray
    """With one ray a pixel, which is how nerfstudio draws a picture of this size."""
    bake: np.ndarray
    bake_nine_rays: np.ndarray
    """Averaged as `nerf` is."""
    counted: np.ndarray
    """The pixels that do not show the board, which the bake leaves out on purpose."""

    def psnr(self, picture: np.ndarray) -> float:
        """Against the photo, or against the NeRF where there is none."""
        error = (picture - (self.nerf if self.photo is None else self.photo))[self.counted]
        return round(float(-10 * np.log10(np.square(error).mean() + 1e-10)), 2)


@dataclass(frozen=True)
class Check:
    held_out: list[Comparison]
    robot: list[Comparison]
    room: Room
    survey: faults.Survey

    @property
    def psnrs(self) -> dict[str, float]:
        """Each is a mean over views, in dB."""
        each = {
            "nerf_psnr": [view.psnr(view.nerf) for view in self.held_out],
            "bake_psnr": [view.psnr(view.bake) for view in self.held_out],
            "robot_psnr": [view.psnr(view.bake) for view in self.robot],
            "nerf_one_ray_psnr": [view.psnr(view.nerf_one_ray) for view in self.held_out],
            "bake_nine_ray_psnr": [view.psnr(view.bake_nine_rays) for view in self.held_out],
        }
        return {name: round(float(np.mean(values)), 2) for name, values in each.items() if values}

    def figures(self) -> dict[str, Any]:
        views = [{"name": c.name, "nerf_psnr": c.psnr(c.nerf), "bake_psnr": c.psnr(c.bake)} for c in self.held_out]
        return self.psnrs | self.survey.figures() | {"views": views, "warnings": self.warnings}

    def summary(self) -> str:
        psnrs, title = self.psnrs, self.survey.title
        from_a_robot = f"From a robot, bake against {title}: {psnrs['robot_psnr']:.1f} dB."
        if not self.held_out:
            return f"There are no photos to compare with. {from_a_robot}"
        return (
            f"PSNR at {WIDTH}×{HEIGHT} on {len(self.held_out)} held-out photos. "
            f"One ray a pixel: {title} {psnrs['nerf_one_ray_psnr']:.1f} dB, bake {psnrs['bake_psnr']:.1f} dB. "
            f"Nine rays: {title} {psnrs['nerf_psnr']:.1f} dB, bake {psnrs['bake_nine_ray_psnr']:.1f} dB. "
            f"{from_a_robot}"
        )

    @property
    def warnings(self) -> list[str]:
        found, psnrs = self.survey.warnings(), self.psnrs
        if not self.held_out:
            return found
        if psnrs["nerf_psnr"] < MIN_PSNR:
            found.append(
                f"the {self.survey.title} reaches only {psnrs['nerf_psnr']:.1f} dB; fit with more --steps, or more "
                "photos"
            )
        if (loss := psnrs["nerf_one_ray_psnr"] - psnrs["bake_psnr"]) > MAX_LOSS:
            found.append(
                f"the bake is {loss:.1f} dB below its {self.survey.title}; is it this run's, and does --arena hold "
                "nothing but floor?"
            )
        return found


def check(field: Field, room: Room, device: str | None = None) -> Check:
    photos = [view for view in field.views if view.held_out]
    if field.views and not photos:
        raise RondoError("this run was trained on all of its photos, which leaves none to check it against")
    photos = photos[:: max(1, -(-len(photos) // MAX_COMPARED))]
    views = photos + robot_views(field)
    fine = np.stack([view.directions(FINE * WIDTH, FINE * HEIGHT) for view in views])
    origins = np.broadcast_to(np.array([view.position for view in views])[:, None, None], fine.shape)
    probes = robot_rays(field.clear, PROBES, np.random.default_rng(1))
    rays = np.vstack([probes[0], origins.reshape(-1, 3)]), np.vstack([probes[1], fine.reshape(-1, 3)])
    sight = field.look(*rays, device)
    drawn = sight.colour[PROBES:].reshape(len(views), HEIGHT, FINE, WIDTH, FINE, 3)
    averaged, central = drawn.mean((2, 4)), drawn[:, :, FINE // 2, :, FINE // 2]

    comparisons = []
    for index, view in enumerate(views):
        photo = view.picture((WIDTH, HEIGHT)) / 255 if view.held_out else None
        baked = room_colours(room, view.position, view.directions(WIDTH, HEIGHT))
        smooth = room_colours(room, view.position, fine[index]).reshape(drawn.shape[1:]).mean((1, 3))
        counted = _counted(field, view, fine[index])
        comparisons.append(Comparison(view.name, photo, averaged[index], central[index], baked, smooth, counted))
    survey = faults.Survey(field, *probes, sight.depth[:PROBES], sight.front[:PROBES])
    return Check(comparisons[: len(photos)], comparisons[len(photos) :], room, survey)


def robot_views(field: Field) -> list[View]:
    """Level views from all over the arena, turning once round and rising from 0.1 to 0.5 m."""
    lens = Lens(width=WIDTH, height=HEIGHT, fx=1 / PIXEL, fy=1 / PIXEL, cx=(WIDTH - 1) / 2, cy=(HEIGHT - 1) / 2)
    places, views = np.random.default_rng(0).uniform(-0.8, 0.8, (ROBOT_VIEWS, 2)) * field.clear[:2], []
    for index, ((x, y), z) in enumerate(zip(places, np.linspace(0.1, 0.5, ROBOT_VIEWS), strict=True)):
        heading = 2 * np.pi * index / ROBOT_VIEWS
        turn = np.array([[np.cos(heading), -np.sin(heading), 0], [np.sin(heading), np.cos(heading), 0], [0, 0, 1]])
        name = f"{x:.1f}, {y:.1f}, {z:.2f} m, {np.degrees(heading):.0f}°"
        views.append(View(name, Path(), lens, np.array([x, y, z]), turn @ FROM_OPTICAL, np.zeros((0, 3))))
    return views


def _counted(field: Field, view: View, fine: np.ndarray) -> np.ndarray:
    everywhere = np.ones((HEIGHT, WIDTH), bool)
    if not field.board:
        return everywhere
    on_floor = view.position[:2] - view.position[2] * fine[..., :2] / np.minimum(fine[..., 2:], -1e-9)
    counted = beyond_board(on_floor, field.board).reshape(HEIGHT, FINE, WIDTH, FINE).min((1, 3)) > 0
    return counted if counted.any() else everywhere
