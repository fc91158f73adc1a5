"""Tracking's figures in words."""

from rondo_replay.match.figures import Figures, counted


def remarks(statistics: Figures) -> list[str]:
    if statistics["mean_log_det"] is None:
        return []
    return [f"mean log det {statistics['mean_log_det']:.2f}", f"targets in sight {statistics['seen_share']:.0%}"]


def outcome(episode: Figures) -> str:
    verdict = f"won by {episode['winner']} after" if episode["winner"] else "undecided after"
    parts = [f"{verdict} {episode['seconds']:.1f} s"]
    if episode["lost"] is not None:
        parts.append(f"{counted(episode['lost'], 'target')} lost")
    if episode["mean_log_det"] is not None:
        parts.append(f"mean log det {episode['mean_log_det']:.2f}")
    if episode["failures"]:
        parts.append(counted(len(episode["failures"]), "failure"))
    return ", ".join(parts)
