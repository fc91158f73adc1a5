"""Loose things. Each stands on its site's origin, and reaches no further from it than `RADIUS`."""

from rondo_calibration.labs import prints
from rondo_calibration.labs.plans import Colour
from rondo_calibration.labs.prints import CARDBOARD, INK, PAPER, any_colour
from rondo_calibration.labs.site import Site

RADIUS = 0.28


def carton(site: Site, width: float, depth: float, height: float, colour: Colour | None = None) -> None:
    colour = colour or (CARDBOARD if site.rng.random() < 0.55 else any_colour(site.rng))
    site.box((0, 0, 0), (width, depth, height), prints.labelled(site.rng, width, height, colour))


def crate(site: Site, colour: Colour) -> None:
    height = site.rng.uniform(0.16, 0.32)
    carton(site, 0.4, 0.28, height, colour)
    site.box((0, 0, height), (0.42, 0.3, 0.02), prints.labelled(site.rng, 0.42, 0.3, colour), "up")


def waste_bin(site: Site, colour: Colour) -> None:
    radius, height = site.rng.uniform((0.11, 0.28), (0.17, 0.55))
    site.cylinder((0, 0, height / 2), radius, height, colour)
    site.cylinder((0, 0, height), radius + 0.012, 0.03, INK)
    site.box((0, radius, height / 3), (0.12, 0.006, 0.12), prints.labelled(site.rng, 0.2, 0.2, PAPER))


def cable_reel(site: Site, colour: Colour) -> None:
    radius = site.rng.uniform(0.13, 0.21)
    site.cylinder((0, 0, radius), 0.75 * radius, 0.18, colour, "out")
    site.cylinder((0, 0, radius), 0.2 * radius, 0.23, INK, "out")
    for out in (-0.1, 0.1):
        site.cylinder((0, out, radius), radius, 0.015, site.plan.wood, "out")


def extinguisher(site: Site, colour: Colour) -> None:
    site.cylinder((0, 0, 0.22), 0.075, 0.44, colour)
    site.cylinder((0, 0, 0.48), 0.025, 0.08, INK)
    site.box((0.03, 0, 0.52), (0.13, 0.025, 0.02), INK)
    site.box((0, 0.075, 0.16), (0.08, 0.006, 0.16), prints.poster(site.rng, 0.16, 0.3))


def chair(site: Site, colour: Colour) -> None:
    for right in (-0.17, 0.17):
        site.box((right, -0.17, 0), (0.025, 0.025, 0.44), INK)
        site.box((right, 0.17, 0), (0.025, 0.025, 0.8), INK)
    site.box((0, 0, 0.44), (0.39, 0.39, 0.05), prints.Sheet(site.rng, 0.4, 0.4, colour).picture(0.12), "up")
    site.box((0, 0.17, 0.6), (0.39, 0.04, 0.26), prints.Sheet(site.rng, 0.4, 0.26, colour).picture(0.12))


LOOSE = [crate, waste_bin, cable_reel, crate, chair, cable_reel, extinguisher]
