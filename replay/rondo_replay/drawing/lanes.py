"""The geometry of the report's timeline: a lane for each kind of event."""

from rondo_replay.match.figures import Figures

WIDTH = 900
NICE_SECONDS = (0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400)
MOST_TICKS = 10
SLOT = 3
"""The events of a team that are nearer than this on a lane share one mark."""
KINDS = ("goal", "capture", "shot", "near miss", "pass", "restart", "fall", "get-up", "failure", "guard stop", "gap")
"""The lanes' order. Any other kind follows."""


class Lanes:
    width = WIDTH

    def __init__(self, statistics: Figures) -> None:
        seconds = statistics["seconds"] or 1
        self.scale = WIDTH / seconds
        """The length of a second."""
        slots: dict[str, dict[tuple[int, str | None], list[Figures]]] = {kind: {} for kind in KINDS}
        for event in statistics["events"]:
            if event["kind"] not in ("start", "end"):
                slot = int(event["time"] * self.scale / SLOT), event["team"]
                slots.setdefault(event["kind"], {}).setdefault(slot, []).append(event)
        self.lanes = {kind: list(lane.values()) for kind, lane in slots.items() if lane}
        """For each kind, the events that share each mark."""
        apart = next((each for each in NICE_SECONDS if seconds / each <= MOST_TICKS), seconds)
        times = (number * apart for number in range(int(seconds / apart) + 1))
        self.ticks = [(time * self.scale, f"{time:g} s" if apart < 60 else f"{time / 60:g} min") for time in times]
