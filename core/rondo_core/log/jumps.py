"""Jumps of a log's clock, such as a robot's makes when it first hears a time server."""

from collections.abc import Iterable

import numpy as np

from rondo_core.log.series import Series

BACK_SECONDS = 0.5
"""Messages may be this far out of order."""
FORWARD_SECONDS = 2.0
LONGEST_GAP = 3600.0
"""No log falls silent for this long and then goes on."""
GUARDS_REASON = "the clock jumped"


def take_out_jumps(
    pace: Series, others: Iterable[Series], guards: list[tuple[int, str]] | None
) -> list[tuple[float, float]]:
    """Mend the times of all the series, and return the time and size of each jump.

    `pace` is a regular topic. If it is a robot's guard, `guards` has each step's count and fault. They tell a jump
    forwards from a gap: the guard names it, or counts on across a silence of every topic.
    """
    others = [series for series in others if series is not pace]
    intervals = np.diff(pace.time)
    jumped = (intervals < -BACK_SECONDS) | (intervals > LONGEST_GAP)
    for index in np.flatnonzero(intervals > FORWARD_SECONDS).tolist() if guards else ():
        assert guards
        (before, _), (after, fault) = guards[index : index + 2]
        counted_on = after == before + 1 and _silent(
            others, pace.order[index : index + 2], pace.time[index : index + 2]
        )
        jumped[index] |= counted_on or fault.startswith(GUARDS_REASON)
    if not jumped.any():
        return []
    sizes = intervals[jumped] - (0 if jumped.all() else np.median(intervals[~jumped]))
    shifts, landings = np.append(0, np.cumsum(sizes)), pace.order[1:][jumped]
    pace.time[:] -= shifts[np.searchsorted(landings, pace.order, "right")]
    for series in others:
        # It may be stamped by another clock, which did not jump, or be written just ahead of the first step after.
        passed = np.searchsorted(landings, series.order, "right")
        choices = series.time - np.array([0 * passed, shifts[passed], shifts[(passed + 1).clip(max=len(sizes))]])
        nearest = abs(choices - np.interp(series.order, pace.order, pace.time)).argmin(0)
        series.time[:] = np.take_along_axis(choices, nearest[None], 0)[0]
    return list(zip(pace.time[1:][jumped].tolist(), sizes.tolist(), strict=True))


def _silent(others: list[Series], order: np.ndarray, span: np.ndarray) -> bool:
    """Whether no message that was written between two is timed well between them."""
    times = np.concatenate([[], *(each.time[slice(*np.searchsorted(each.order, order))] for each in others)])
    return not ((span[0] + BACK_SECONDS < times) & (times < span[1] - BACK_SECONDS)).any()
