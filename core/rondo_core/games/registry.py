"""Every game's rules, by name."""

from typing import Annotated, Any

from pydantic import PlainValidator, SerializeAsAny

from rondo_core.games.custom import CustomRules
from rondo_core.games.hide_and_seek import HideAndSeekRules
from rondo_core.games.navigation import NavigationRules
from rondo_core.games.pursuit import PursuitRules
from rondo_core.games.skills import GetUpRules, KickRules, WalkRules
from rondo_core.games.soccer import SoccerRules
from rondo_core.games.tracking import TrackingRules
from rondo_core.rules import GameRules
from rondo_core.settings import suggest

GAMES: dict[str, type[GameRules]] = {
    "pursuit": PursuitRules,
    "soccer": SoccerRules,
    "tracking": TrackingRules,
    "navigation": NavigationRules,
    "hide-and-seek": HideAndSeekRules,
    "walk": WalkRules,
    "getup": GetUpRules,
    "kick": KickRules,
}
DEFAULT_RULES = PursuitRules()
"""Of a recipe that names no game."""


def _by_name(values: Any) -> GameRules:
    if isinstance(values, GameRules):
        return values
    name = str(values.get("name", DEFAULT_RULES.name)) if isinstance(values, dict) else DEFAULT_RULES.name
    if name not in GAMES and "code" in values:
        return CustomRules.model_validate(values)
    if name not in GAMES:
        raise ValueError(f"there is no game '{name}'; {suggest(name, GAMES)}")
    return GAMES[name].model_validate(values)


Rules = Annotated[GameRules, PlainValidator(_by_name), SerializeAsAny()]
"""The rules of whichever game `name` says. Unlike a tagged union's, its errors name keys as users write them."""
