"""How soundly a robot's control loop ran."""

import re
from collections import Counter
from itertools import groupby

import numpy as np

from rondo_core.log.format import Entrant
from rondo_core.log.steps import Steps
from rondo_replay.analysis.delay import response_delay
from rondo_replay.match.figures import Figures, ratio, rounded
from rondo_replay.match.match import Match
from rondo_replay.match.track import within

NO_READING = re.compile(r"(?!watchdog|referee|the policy).* is (stale|missing|not finite)")
"""The guard's reasons that tell of a sensor."""


def control_figures(match: Match, robot: Entrant, spans: list[tuple[float, float]]) -> Figures:
    """`spans` are the times for which it was in play."""
    steps = match.decisions[robot.name]
    if not len(steps):
        return dict.fromkeys(("control_rate", "missed_steps", "delay", "dropped_readings")) | {"guard_stops": []}
    order = np.argsort(steps.time, kind="stable")
    time, starved = steps.time[order], _starved(match, robot)[order]
    playing = [within(time, *span) for span in spans]
    runs = [time[each] for each in playing if len(time[each])]
    delay = response_delay(match, robot)
    return {
        "control_rate": ratio(sum(len(run) - 1 for run in runs), sum(np.ptp(run) for run in runs)),
        "missed_steps": sum(max(round(np.ptp(run) * match.info.control_rate) + 1 - len(run), 0) for run in runs),
        "delay": None if delay is None else rounded(delay),
        "dropped_readings": sum(int(starved[each].sum()) for each in playing),
        "guard_stops": _guard_stops(steps),
    }


def _starved(match: Match, robot: Entrant) -> np.ndarray:
    """The steps for which a reading, or its own pose, did not come."""
    steps, stamps = match.decisions[robot.name], match.tracks[robot.name].time
    starved = np.isin(steps.fault, [reason for reason in set(steps.fault) if NO_READING.match(reason)])
    if match.info.source == "ros":  # A simulated camera may well draw one picture twice.
        starved |= steps.frozen
    if len(stamps) > 1:
        latest = (np.searchsorted(stamps, steps.time + 1e-4) - 1).clip(min=0)
        age, period = steps.time - stamps[latest], max(1 / match.info.control_rate, np.median(np.diff(stamps)))
        starved |= (np.diff(latest, prepend=-1) == 0) & (age > np.median(age) + 0.75 * period)
    return starved


def _guard_stops(steps: Steps) -> list[Figures]:
    """A stop is an unbroken run of steps with one reason."""
    counts, stops = (
        Counter(steps.fault),
        Counter(reason for reason, _ in groupby(np.where(steps.stopped, steps.fault, "")) if reason),
    )
    return [{"reason": reason, "stops": count, "steps": counts[reason]} for reason, count in stops.most_common()]
