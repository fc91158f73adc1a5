"""What stands against a wall. Each piece is centred on its site, and is given its width."""

import numpy as np

from rondo_calibration.labs import prints
from rondo_calibration.labs.clutter import carton, chair
from rondo_calibration.labs.prints import INK, PAPER, Sheet, any_colour
from rondo_calibration.labs.site import Site


def desk(site: Site, width: float) -> None:
    rng = site.rng
    _table(site, width, 0.72)
    site.box((width / 2 - 0.27, 0.33, 0), (0.4, 0.55, 0.62), prints.fronts(rng, 0.4, 0.62, site.plan.metal, 1, 3))
    carton(site.moved(0.2 - width / 2, 0.3), 0.2, 0.42, 0.42, (70, 72, 80))
    for right in (-0.3, 0.3):
        screen = site.moved(right, 0.22, 0.76, rng.uniform(-0.25, 0.25))
        screen.box((0, -0.03, 0), (0.08, 0.03, 0.2), INK)
        screen.box((0, 0, 0.11), (0.54, 0.03, 0.33), prints.scribbles(rng, 0.7, 0.44, (200, 212, 226), INK), glow=0.2)
    chair(site.moved(-0.08, 0.62, turn=rng.uniform(-0.5, 0.5)), any_colour(rng))
    _posters(site, width, 1.35)


def bench(site: Site, width: float) -> None:
    _table(site, width, 0.86)
    site.box((0, 0.33, 0.12), (width - 0.1, 0.56, 0.03), site.plan.wood)
    _stock(site.moved(0, 0.4, 0.15), width - 0.16, 0.5)
    _stock(site.moved(0, 0.25, 0.9), width - 0.1, 0.28)
    _posters(site, width, 1.35)


def rack(site: Site, width: float) -> None:
    site.claim(width, 0, 0.46)
    for right in (0.02 - width / 2, width / 2 - 0.02):
        for out in (0.03, 0.44):
            site.box((right, out, 0), (0.04, 0.04, 1.9), site.plan.metal)
    for up in (0.05, 0.55, 1.05, 1.55):
        site.box((0, 0.235, up), (width - 0.01, 0.43, 0.03), site.plan.metal)
        _stock(site.moved(0, 0.26, up + 0.03), width - 0.1, 0.42)


def bookcase(site: Site, width: float) -> None:
    shelves = int(site.rng.integers(3, 7))
    site.claim(width, 0, 0.32)
    for right in (0.012 - width / 2, width / 2 - 0.012):
        site.box((right, 0.16, 0), (0.024, 0.32, 0.34 * shelves + 0.05), site.plan.wood)
    for shelf in range(shelves + 1):
        site.box((0, 0.155, 0.34 * shelf), (width - 0.03, 0.31, 0.04), site.plan.wood)
        if shelf < shelves:
            site.box((0, 0.14, 0.34 * shelf + 0.04), (width - 0.05, 0.26, 0.3), prints.spines(site.rng, width, 0.3))
    _stock(site.moved(0, 0.18, 0.34 * shelves + 0.04), width - 0.06, 0.28)


def drawers(site: Site, width: float) -> None:
    site.claim(width, 0, 0.5)
    site.box((0, 0.25, 0), (width, 0.5, 1), prints.fronts(site.rng, width, 1, any_colour(site.rng), 1, 4))
    _stock(site.moved(0, 0.25, 1), width, 0.3)
    _posters(site, width, 1.45)


def lockers(site: Site, width: float) -> None:
    site.claim(width, 0, 0.45)
    site.box((0, 0.225, 0), (width, 0.45, 1.8), prints.fronts(site.rng, width, 1.8, site.plan.metal, 3, 3))
    _stock(site.moved(0, 0.25, 1.8), width, 0.35)


def cartons(site: Site, width: float) -> None:
    site.claim(width, 0.05, 0.55)
    for right in (-width / 4, width / 4):
        up = 0.0
        for height in site.rng.uniform(0.22, 0.4, site.rng.integers(2, 5)):
            spot = site.moved(right, 0.32, up, site.rng.uniform(-0.2, 0.2))
            carton(spot, width * site.rng.uniform(0.36, 0.46), 0.4, height)
            up += height
    _posters(site, width, 1.45)


def sofa(site: Site, width: float) -> None:
    rng, colour = site.rng, any_colour(site.rng)
    site.claim(width, 0, 0.7)
    site.box((0, 0.12, 0.05), (width - 0.02, 0.2, 0.78), Sheet(rng, width, 0.78, colour).picture(0.14))
    for side in (-1, 1):
        site.box((side * (width / 2 - 0.07), 0.37, 0), (0.14, 0.68, 0.58), Sheet(rng, 0.14, 0.58, colour).picture(0.14))
        seat = (width / 2 - 0.15, 0.5, 0.34)
        site.box((side * (width / 4 - 0.07), 0.44, 0.08), seat, Sheet(rng, seat[0], seat[2], colour).picture(0.14))
        cushion = Sheet(rng, 0.36, 0.32, any_colour(rng))
        cushion.figure((0.1, 0.1, 0.9, 0.9))
        spot = site.moved(side * width / 4, 0.32, 0.42, rng.uniform(-0.3, 0.3))
        spot.box((0, 0, 0), (0.36, 0.1, 0.32), cushion.picture())
    _posters(site, width, 1.15)


def door(site: Site, width: float) -> None:
    site.box((0, 0.015, 0), (width, 0.03, 2.08), PAPER)
    site.box((0, 0.025, 0.01), (width - 0.12, 0.05, 2.01), prints.fronts(site.rng, width, 2, site.plan.wood, 1, 2))
    site.box((0.14 - width / 2, 0.08, 1.02), (0.13, 0.06, 0.025), INK)


def window(site: Site, width: float) -> None:
    height = site.plan.height - 1.4
    site.box((0, 0.015, 1), (width, 0.03, height), prints.view(site.rng, width, height), glow=0.3)
    site.box((0, 0.08, 0.96), (width, 0.16, 0.04), PAPER)
    site.claim(width - 0.1, 0, 0.35)
    site.box((0, 0.175, 0), (width - 0.1, 0.35, 0.7), prints.fronts(site.rng, width, 0.7, site.plan.wood, 3, 1))
    _stock(site.moved(0, 0.22, 0.7), width - 0.2, 0.22)


def whiteboard(site: Site, width: float) -> None:
    notes = prints.scribbles(site.rng, width, 1.05, (244, 246, 246), (150, 152, 158))
    site.box((0, 0.015, 0.9), (width, 0.03, 1.05), notes)
    site.box((0, 0.05, 0.87), (width, 0.1, 0.02), site.plan.metal)
    site.claim(width, 0.05, 0.35)
    _stock(site.moved(0, 0.2), width, 0.6)


def _table(site: Site, width: float, height: float) -> None:
    site.claim(width, 0, 0.66)
    grain = Sheet(site.rng, width, 0.66, site.plan.wood).picture(0.12, 8)
    site.box((0, 0.33, height), (width, 0.66, 0.04), grain, "up")
    for right in (0.03 - width / 2, width / 2 - 0.03):
        for out in (0.05, 0.62):
            site.box((right, out, 0), (0.045, 0.045, height), site.plan.metal)


def _stock(site: Site, width: float, tallest: float) -> None:
    """A row of boxes and tins."""
    rng, left = site.rng, -width / 2
    while (room := width / 2 - left) > 0.14:
        size, height = min(room, rng.uniform(0.2, 0.48)), tallest * rng.uniform(0.5, 1)
        if rng.random() < 0.15:
            size = 0.14
            site.cylinder((left + 0.07, 0, height / 3), 0.065, height / 1.5, any_colour(rng))
        else:
            carton(site.moved(left + size / 2, rng.uniform(-0.03, 0.03), 0, rng.uniform(-0.1, 0.1)), size, 0.26, height)
        left += size + rng.uniform(0.02, 0.1)


def _posters(site: Site, width: float, up: float) -> None:
    count = max(1, int(width / 0.65))
    for right in (np.arange(count) + 0.5 - count / 2) * width / count:
        across, height, lift = site.rng.uniform((0.42, 0.5, 0), (0.62, 0.85, 0.15))
        site.box((right, 0.004, up + lift), (across, 0.008, height), prints.poster(site.rng, across, height))


PIECES = {
    "desk": (desk, 1.45),
    "bench": (bench, 1.55),
    "rack": (rack, 1.1),
    "bookcase": (bookcase, 0.9),
    "drawers": (drawers, 0.55),
    "lockers": (lockers, 1.1),
    "cartons": (cartons, 0.9),
    "sofa": (sofa, 1.6),
    "door": (door, 0.98),
    "window": (window, 1.45),
    "whiteboard": (whiteboard, 1.5),
}
"""How to build each, and its width in metres."""
