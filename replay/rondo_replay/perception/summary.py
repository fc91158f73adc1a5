"""The probes' figures in words."""

from rondo_replay.match.figures import counted
from rondo_replay.perception.probes import Probes

HEADINGS = ("Samples", "Linear", "Network", "Glance", "Mean", "Last seen")


def describe_probes(probes: Probes) -> str:
    matches = counted(probes.matches, "match")
    lines = [
        f"The {probes.memory_size} numbers of memory, over {counted(probes.episodes, 'episode')} of {matches}.",
        f"Median error in metres, on held-out {probes.held_out}, of two probes and three baselines:",
        " " * 18 + "".join(f"{heading:>11}" for heading in HEADINGS),
    ]
    for score in probes.scores:
        name = score.subject if score.condition == "all" else f"{score.subject}, {score.condition}"
        errors = score.linear, score.network, score.glance, score.mean_position, score.last_seen
        cells = [f"{score.samples:,}", *("–" if error is None else f"{error:.2f}" for error in errors)]
        lines.append(f"  {name:<16}" + "".join(f"{cell:>11}" for cell in cells))
    return "\n".join(lines)
