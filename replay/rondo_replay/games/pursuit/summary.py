"""Pursuit's figures in words."""

from rondo_replay.figures import Figures, counted


def remarks(statistics: Figures) -> list[str]:
    mean = statistics["mean_seconds_to_capture"]
    return [] if mean is None else [f"mean time to capture {mean:.1f} s"]


def outcome(episode: Figures) -> str:
    captures = episode["captures"]
    if episode["winner"] == "blue" and len(captures) == 1 and captures[0]["pursuer"]:
        return f"captured by {captures[0]['pursuer']} in {captures[0]['seconds']:.1f} s"
    verdict = {"blue": "won by blue in", "red": "escaped for"}.get(episode["winner"], "undecided after")
    detail = f", {counted(len(captures), 'capture')}" if captures else ""
    return f"{verdict} {episode['seconds']:.1f} s{detail}"
