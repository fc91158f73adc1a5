"""A whole lab from its plan: lights, walls, furniture, clutter, ceiling and floor."""

import cv2
import mujoco
import numpy as np

from rondo_calibration.labs import prints
from rondo_calibration.labs.clutter import LOOSE, RADIUS
from rondo_calibration.labs.furniture import PIECES
from rondo_calibration.labs.plans import CLEAR, Plan, find_plan
from rondo_calibration.labs.site import Site
from rondo_calibration.labs.surfaces import shaded, surface, tape

THICKNESS = 0.05
CORNER = 0.7
"""Left free at the start of each wall, for the depth of the furniture along the next."""
FLOOR_DENSITY, WALL_DENSITY, CEILING_DENSITY, SHADOW_DENSITY = 220, 110, 70, 25
"""Pixels per metre."""
LOOSE_THINGS = 14


def add_lab(spec: mujoco.MjSpec, name: str) -> None:
    """Add a lab's lights and geoms, none of which collides, in the arena's frame.

    Its floor is at z = 0, so hide any other. For the whole model, it also turns the headlight off, gives shapes fewer
    faces, and fixes the extent, which puts the near plane at 2 cm.
    """
    plan = find_plan(name)
    site = Site(spec, plan, np.random.default_rng(plan.seed), [])
    _add_lights(spec, plan)
    walls = []
    for side, pieces in enumerate(plan.pieces):
        ahead, left, _, right = np.roll(plan.reach, -side)
        wall = site.moved(0, turn=side * np.pi / 2).moved((right - left) / 2, -ahead)
        _furnish(wall, left + right, pieces.split())
        walls.append((wall, left + right))
    _scatter(site)
    # What lies behind is added last, so that a renderer can skip its hidden pixels.
    for wall, length in walls:
        _add_wall(wall, length)
    north, west, south, east = plan.reach
    middle = site.moved((east - west) / 2, (south - north) / 2)
    _add_ceiling(middle, east + west, north + south)
    _add_floor(middle, east + west, north + south)


def _add_lights(spec: mujoco.MjSpec, plan: Plan) -> None:
    """Directional and without highlights, so a face looks the same from everywhere and needs no more vertices."""
    spec.visual.headlight.active = 0
    spec.visual.quality.numquads, spec.visual.quality.numslices, spec.visual.quality.numstacks = 1, 16, 8
    # The near plane is a share of the extent, which the walls would grow until a ball at a robot's nose was clipped.
    spec.stat.extent = 2
    kind, colour = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, np.array(plan.light)
    for direction, strength in (([0.8, 0.45, -0.7], 0.36), ([-0.5, -0.8, -0.7], 0.3)):
        light = {"diffuse": strength * colour, "ambient": 0.3 * colour, "specular": [0, 0, 0]}
        spec.worldbody.add_light(type=kind, dir=direction, castshadow=False, **light)


def _furnish(wall: Site, length: float, names: list[str]) -> None:
    pieces = [PIECES[name] for name in names]
    spare = length - CORNER - sum(width for _, width in pieces)
    left = CORNER - length / 2
    for (build, width), gap in zip(pieces, spare * wall.rng.dirichlet([4] * (len(pieces) + 1)), strict=False):
        build(wall.moved(left + gap + width / 2), width)
        left += gap + width
    wall.box((CORNER / 2 + 0.05 - length / 2, 0.004, 1.6), (0.5, 0.008, 0.7), prints.poster(wall.rng, 0.5, 0.7))


def _scatter(site: Site) -> None:
    """Stand loose things wherever they fit between the clear space and the furniture."""
    rng, (north, west, south, east), placed = site.rng, site.plan.reach, 0
    for x, y in rng.uniform((RADIUS - west, RADIUS - south), (east - RADIUS, north - RADIUS), (400, 2)):
        if max(abs(x), abs(y)) < CLEAR + RADIUS + 0.1:
            continue
        if any(cv2.pointPolygonTest(taken.astype(np.float32), (x, y), True) > -RADIUS for taken in site.footprints):
            continue
        spot = site.moved(x, -y, turn=np.arctan2(-x, y) + rng.uniform(-0.6, 0.6))
        # The first have the colours of the ball and the teams, which a policy must learn to tell from the real ones.
        colour = prints.COLOURS[placed] if placed < 3 else prints.any_colour(rng)
        LOOSE[placed % len(LOOSE)](spot, colour)
        spot.claim(0.36, -0.15, 0.15)
        if (placed := placed + 1) == LOOSE_THINGS:
            return


def _add_wall(wall: Site, length: float) -> None:
    plan = wall.plan
    picture = surface(wall.rng, plan.walls, length, plan.height, WALL_DENSITY, wear=0.5)
    dado = picture[-round(0.95 * WALL_DENSITY) :]
    dado[:] = np.minimum(dado * np.divide(plan.dado, plan.walls[1]), 255)
    picture[-round(0.08 * WALL_DENSITY) :] //= 2
    wall.box((0, -THICKNESS / 2, 0), (length, THICKNESS, plan.height), picture)
    wall.box((0, 0.025, plan.height - 0.2), (length, 0.05, 0.06), plan.metal)


def _add_ceiling(middle: Site, width: float, depth: float) -> None:
    height = middle.plan.height
    for right in (-width / 4, width / 4):
        for out in (-depth / 3, 0, depth / 3):
            lamp = prints.Sheet(middle.rng, 1.2, 0.25, (255, 255, 248)).picture(0.01)
            middle.box((right + middle.rng.uniform(-0.3, 0.3), out, height - 0.05), (1.2, 0.25, 0.05), lamp, "down", 1)
    picture = surface(middle.rng, middle.plan.ceiling, width, depth, CEILING_DENSITY, wear=0.5)
    middle.box((0, 0, height), (width, depth, THICKNESS), picture, "down", glow=0.15)


def _add_floor(middle: Site, width: float, depth: float) -> None:
    picture = surface(middle.rng, middle.plan.floor, width, depth, FLOOR_DENSITY, wear=1)
    tape(middle.rng, picture, FLOOR_DENSITY, round(2 * width * depth))
    # Painted shadows cost nothing to draw.
    light = np.ones((round(depth * SHADOW_DENSITY), round(width * SHADOW_DENSITY)), np.float32)
    for corners in middle.footprints:
        pixels = ((corners - middle.origin[:2]) * (1, -1) + (width / 2, depth / 2)) * SHADOW_DENSITY
        cv2.fillConvexPoly(light, pixels.astype(np.int32), (0.55,))
    picture = shaded(picture, cv2.resize(cv2.GaussianBlur(light, (0, 0), 2), picture.shape[1::-1]))
    middle.box((0, 0, -THICKNESS), (width, depth, THICKNESS), picture, "up")
