"""The last seconds of a signal, and the test of whether one motion falls short of another."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

KEPT_SECONDS = 3.5
STEP = 0.05
"""Of the grid on which signals are compared, in seconds."""
SKEW = 2
"""By how many steps two senders may be apart, unless their stamps show more. An array hides how late its poses are."""
WINDOWS = (0.6, 1.2, 3.0)
"""In seconds. The short one is quick at speed, and the long ones catch a robot that creeps."""
LEAST_SHARE = 0.3
"""Of the motion that is claimed. A wheel that slips on an open floor still makes more than this."""
DITHER_ERROR = 0.3
"""Of the motion that a claim takes back again. Samples 20 times a second follow a robot that dithers only roughly."""


class Trace:
    """Samples in the order of their stamps."""

    def __init__(self) -> None:
        self._rows: deque[tuple[float, ...]] = deque()

    def __bool__(self) -> bool:
        return bool(self._rows)

    @property
    def start(self) -> float:
        return self._rows[0][0]

    @property
    def end(self) -> float:
        return self._rows[-1][0]

    def add(self, values: Sequence[float], stamp: float) -> None:
        if not math.isfinite(sum(values)):  # It would spoil every integral that it is in.
            return
        self._rows.append((stamp, *values))
        while self.start < stamp - KEPT_SECONDS:
            self._rows.popleft()

    def clear(self) -> None:
        self._rows.clear()

    def last(self, seconds: float) -> np.ndarray:
        """`[sample, value]`, of the samples that span that long; none until there are such."""
        rows = []
        for row in reversed(self._rows):
            rows.append(row[1:])
            if row[0] <= self.end - seconds + 1e-3:
                return np.array(rows[::-1])
        return np.empty((0, 0))

    def longest_gap(self, since: float) -> float:
        """Between two samples, in seconds."""
        stamps = np.array([row[0] for row in self._rows])
        return float(np.diff(stamps)[stamps[1:] > since].max(initial=0))

    def at(self, times: np.ndarray) -> np.ndarray:
        """`[value, time]`, interpolated."""
        stamps, *columns = np.array(self._rows).T
        return np.array([np.interp(times, stamps, column) for column in columns])


def shared_times(*traces: Trace) -> np.ndarray:
    """The grid over the time that all cover, back from its end."""
    if not all(traces):
        return np.empty(0)
    start, end = max(trace.start for trace in traces), min(trace.end for trace in traces)
    return end - STEP * np.arange(min(int((end - start) / STEP + 1e-3), round(WINDOWS[-1] / STEP)), -1, -1)


def integral(rates: np.ndarray) -> np.ndarray:
    """Over the grid, from its start."""
    return np.concatenate([[0], np.cumsum(rates[1:] + rates[:-1]) * (STEP / 2)])


def falls_short(
    seen: np.ndarray,
    claimed: np.ndarray,
    least: float,
    excused: np.ndarray | None = None,
    windows: Sequence[float] = WINDOWS,
    drift: float = 0.0,
    skew: int = SKEW,
) -> bool:
    """Whether the path `seen` has made too little of the path `claimed`, both real or complex on the grid.

    It has to in both halves of a window, so that a push or a bump does not count. A half counts if it claims over
    `least`, plus `drift` a second. A window with a time in the mask `excused` does not. It also has to
    with either path `skew` steps late.
    """
    for seconds in windows:
        half = round(seconds / STEP / 2)
        span = 2 * half + skew + 1
        if len(seen) < span or (excused is not None and excused[-span:].any()):
            return False
        shifts = dict.fromkeys([(0, 0), (skew, 0), (0, skew)])
        pairs = ((_window(seen, half, one), _window(claimed, half, other)) for one, other in shifts)
        if all(_short(*pair, least + drift * seconds / 2) for pair in pairs):
            return True
    return False


def _window(path: np.ndarray, half: int, back: int) -> np.ndarray:
    """`[2, half]`: the steps of a path in each half of a window that ends `back` steps before it does."""
    return np.diff(path[len(path) - back - 2 * half - 1 : len(path) - back]).reshape(2, half)


def _short(seen: np.ndarray, claimed: np.ndarray, least: float) -> bool:
    made, claim = seen.sum(1), claimed.sum(1)
    counts = abs(claim) > least + DITHER_ERROR * (abs(claimed).sum(1) - abs(claim))
    return bool((counts & ((made * claim.conj()).real < LEAST_SHARE * abs(claim) ** 2)).all())
