"""What is particular to each game: a `GameReplay` here, and a page in `templates/`."""

from rondo_core.errors import RondoError
from rondo_core.games.custom import CustomRules
from rondo_core.rules import GameRules
from rondo_replay.games.base import GameReplay
from rondo_replay.games.custom.game import CustomReplay, TaskReplay
from rondo_replay.games.hide_and_seek.game import HideAndSeekReplay
from rondo_replay.games.navigation.game import NavigationReplay
from rondo_replay.games.pursuit.game import PursuitReplay
from rondo_replay.games.soccer.game import SoccerReplay
from rondo_replay.games.solo.game import GetUpReplay, KickReplay, SoloReplay, WalkReplay
from rondo_replay.games.tracking.game import TrackingReplay
from rondo_replay.match.match import Match

GAMES: dict[str, type[GameReplay]] = {
    "pursuit": PursuitReplay,
    "soccer": SoccerReplay,
    "tracking": TrackingReplay,
    "navigation": NavigationReplay,
    "hide-and-seek": HideAndSeekReplay,
    "walk": WalkReplay,
    "getup": GetUpReplay,
    "kick": KickReplay,
}


def replay_class(rules: GameRules) -> type[GameReplay]:
    if isinstance(rules, CustomRules):
        return SoloReplay if rules.is_skill else CustomReplay
    if rules.name not in GAMES:
        raise RondoError(f"the game '{rules.name}' has no replay; these have: {', '.join(GAMES)}, and a lab's own")
    return GAMES[rules.name]


def game_of(match: Match) -> GameReplay:
    kind = replay_class(match.info.game)
    return TaskReplay(match) if kind is CustomReplay and not match.info.rules_graph else kind(match)
