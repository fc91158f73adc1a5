"""Every combination of the values that a sweep varies."""

import hashlib
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from rondo_core.errors import RondoError
from rondo_launch.recipes.recipe import Recipe, load_recipe

MOST_VARIANTS = 1000


@dataclass(frozen=True)
class Variant:
    recipe: Recipe
    """As it was when the sweep began, however its file is edited later."""
    varied: dict[str, str]
    minutes: float | None
    name: str
    """Of its folder. It ends in a digest of all settings, so a run is never taken for that of another recipe."""


def variants(
    recipe: str, assignments: Sequence[str], axes: Sequence[Sequence[str]], minutes: float | None, device: str
) -> list[Variant]:
    """Each of the `axes` is a key and then its values. All are checked now, and not hours into the sweep."""
    keys = [key for key, *_ in axes]
    for key, *values in axes:
        if "=" in key or not values:
            raise RondoError(f"--vary {key}: write a key and then its values, such as --vary training.kl 0.01 0.02")
        if keys.count(key) > 1:
            raise RondoError(f"--vary {key} is given twice; list all its values after one")
    if (count := math.prod(len(axis) - 1 for axis in axes)) > MOST_VARIANTS:
        raise RondoError(f"--vary gives {count:,} combinations, and a sweep takes {MOST_VARIANTS:,}; vary less")
    load_recipe(recipe, device=device)
    found: dict[str, Variant] = {}
    for chosen in product(*(axis[1:] for axis in axes)):
        varied = dict(zip(keys, chosen, strict=True))
        own = [f"{key}={value}" for key, value in varied.items()]
        try:
            settings = load_recipe(recipe, [*assignments, *own], device)
        except RondoError as error:
            raise RondoError(f"with {' '.join(own)}: {error}" if own else str(error)) from None
        identity = f"{settings.identity} {minutes}"
        digest = hashlib.sha256(identity.encode()).hexdigest()[:8]
        words = [f"{key.rpartition('.')[2]}-{value}" for key, value in sorted(varied.items())]
        name = re.sub(r"[^\w.]+", "-", f"{'-'.join(words)[:60]}-{digest}", flags=re.ASCII).lstrip("-.")
        found.setdefault(digest, Variant(settings, varied, minutes, name))
    return list(found.values())
