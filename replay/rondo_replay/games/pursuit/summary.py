"""Pursuit's figures in words."""

from rondo_replay.match.figures import Figures, counted


def remarks(statistics: Figures) -> list[str]:
    mean, share = statistics["mean_seconds_to_capture"], statistics["captured_fraction"]
    parts = [] if mean is None else [f"mean time to capture {mean:.1f} s"]
    if share is not None and statistics["teams"][1] > 1:
        parts.append(f"{share:.1%} of evaders captured")
    if statistics["near_misses"] is not None:
        parts.append(
            f"encirclement {statistics['encirclement']:.0%}, {counted(statistics['near_misses'], 'near miss')}"
        )
    return parts


def outcome(episode: Figures) -> str:
    captures = episode["captures"]
    failures = f", {counted(len(episode['failures']), 'failure')}" if episode["failures"] else ""
    if episode["winner"] == "blue" and len(captures) == 1 and captures[0]["pursuer"]:
        return f"captured by {captures[0]['pursuer']} in {captures[0]['seconds']:.1f} s{failures}"
    escape = "won by red after" if captures else "escaped for"
    verdict = {"blue": "won by blue in", "red": escape}.get(episode["winner"], "undecided after")
    detail = f", {counted(len(captures), 'capture')}" if captures else ""
    return f"{verdict} {episode['seconds']:.1f} s{detail}{failures}"
