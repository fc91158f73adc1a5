"""Soccer's figures in words."""

from rondo_replay.figures import Figures, counted


def remarks(statistics: Figures) -> list[str]:
    mean = statistics["mean_seconds_to_goal"]
    counts = f"{counted(statistics['draws'], 'draw')}, {counted(statistics['restarts'], 'restart')}"
    return [counts] if mean is None else [counts, f"mean time to a goal {mean:.1f} s"]


def outcome(episode: Figures) -> str:
    winner, seconds, restarts = episode["winner"], episode["seconds"], episode["restarts"]
    goal = f"goal for {winner} at {episode['start'] + seconds:,.1f} s,"
    verdict = {"draw": "drawn", None: "undecided"}.get(winner, goal)
    detail = f", {counted(len(restarts), 'restart')}" if restarts else ""
    return f"{verdict} after {seconds:.1f} s{detail}"
