"""The solo games' figures in words."""

from collections.abc import Iterable

from rondo_replay.match.figures import Figures, counted

SUCCESS = {"walk": "Stayed on its feet", "getup": "Got up"}
FAILURE = {"walk": "Fell", "getup": "Did not get up"}


def tally(game: str, winners: Iterable[str | None]) -> str:
    if not (decided := [winner for winner in winners if winner]):
        return "No episode ran to its end"
    return f"{SUCCESS[game]} in {decided.count('blue'):,} of {counted(len(decided), 'finished episode')}"


def headline(statistics: Figures) -> str:
    return tally(statistics["game"], (episode["winner"] for episode in statistics["episodes"]))


def remarks(statistics: Figures) -> list[str]:
    return []


def walk_outcome(episode: Figures) -> str:
    verdict = {"blue": "on its feet for", None: "stopped after"}.get(episode["winner"], "fell after")
    return f"{verdict} {episode['seconds']:.1f} s"


def getup_outcome(episode: Figures) -> str:
    if episode["winner"] == "blue" and episode["seconds_to_stand"] is not None:
        return f"got up in {episode['seconds_to_stand']:.1f} s"
    verdict = {"blue": "standing", None: "stopped"}.get(episode["winner"], "not standing")
    return f"{verdict} after {episode['seconds']:.1f} s"
