"""Soccer's figures in words."""

from rondo_replay.match.figures import Figures, counted


def remarks(statistics: Figures) -> list[str]:
    mean = statistics["mean_seconds_to_goal"]
    counts = f"{counted(statistics['draws'], 'draw')}, {counted(statistics['restarts'], 'restart')}"
    parts = [counts] if mean is None else [counts, f"mean time to a goal {mean:.1f} s"]
    blue, red = statistics["play"].values()
    if blue["possession"] is not None:
        counts = ", ".join(f"{key} {blue[key]:,}–{red[key]:,}" for key in ("shots", "passes"))
        parts.append(f"blue–red: possession {blue['possession']:.0%}–{red['possession']:.0%}, {counts}")
    return parts


def outcome(episode: Figures) -> str:
    winner, seconds, restarts = episode["winner"], episode["seconds"], episode["restarts"]
    goal = f"goal for {winner} at {episode['start'] + seconds:,.1f} s,"
    verdict = {"draw": "drawn", None: "undecided"}.get(winner, goal)
    detail = f", {counted(len(restarts), 'restart')}" if restarts else ""
    return f"{verdict} after {seconds:.1f} s{detail}"
