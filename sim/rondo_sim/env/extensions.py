"""The lab's own code that a recipe names. It is imported only on the user's word, and never for a stored name alone."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from rondo_core.code_names import names_code, trusted_code
from rondo_core.errors import RondoError
from rondo_core.games.custom import CustomRules
from rondo_core.settings import leaves, validate
from rondo_sim.common.custom_code import adopt_code
from rondo_sim.tasks.custom.loading import adopt

CODE_KEYS = re.compile(
    r"sensors\.custom|robot\.embodiment|reward_terms\.\w+\.code"
    r"|training\.(algorithm|adapter|observations|network\.encoder)"
)
"""The keys of a recipe that may name code, beside its game and its controllers."""


def adopt_named_code(recipe: dict[str, Any]) -> None:
    """Of the plain values of a recipe that the user has just named."""
    for key, name in _names(recipe):
        adopt_code(name, key)


def adopt_stored_code(recipe: dict[str, Any], sources: Collection[str], optional: Collection[str] = ()) -> None:
    """Of a stored recipe: what it names in files or modules like the user's, and from those.

    It must name something in each of `sources`.
    """
    game = validate(CustomRules, recipe["game"], "the stored game") if "code" in recipe.get("game", {}) else None
    named = [*_names(recipe), *([("game", game.code)] if game else [])]
    for source in sources:
        if not any(trusted_code(name, [source]) for _, name in named):
            raise RondoError(f"the run names nothing in {source}" + "".join(f"; it names {name}" for _, name in named))
    for key, name in named:
        if (code := trusted_code(name, [*sources, *optional])) and game and key == "game":
            adopt({"name": game.name, "code": code}, Path())
        elif code:
            adopt_code(code, key)


def _names(recipe: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, value in leaves(recipe).items():
        if CODE_KEYS.fullmatch(key):
            names = value if isinstance(value, list) else [value]
            yield from ((key, name) for name in names if isinstance(name, str) and names_code(name))
