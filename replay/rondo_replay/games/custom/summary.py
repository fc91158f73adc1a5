"""Its figures in words."""

from rondo_replay.match.figures import Figures, counted

VERDICTS = {"blue": "won by blue in", "red": "won by red in", "draw": "drawn after", "nobody": "lost after"}


def headline(statistics: Figures) -> str | None:
    """Only for a team that plays alone."""
    if statistics["teams"][1]:
        return None
    decided = [episode["winner"] for episode in statistics["episodes"] if episode["winner"]]
    return f"Won {decided.count('blue'):,} of {counted(len(decided), 'finished episode')}"


def remarks(statistics: Figures) -> list[str]:
    return [] if statistics["game_score"] is None else [f"mean score {statistics['game_score']:.2f}"]


def outcome(episode: Figures) -> str:
    verdict = VERDICTS.get(episode["winner"], "undecided after")
    return f"{verdict} {episode['seconds']:.1f} s, score {episode['game_score']:.2f}"
