"""Short stretches of a log, each of which is simulated from its own start."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rondo_calibration.dynamics.records import Record, Series

HORIZON = 1.0
"""Of a prediction, in seconds."""
LEEWAY = 0.1
"""The samples this near to the horizon, in seconds, give the error there."""
END = HORIZON + LEEWAY
GAP_PERIODS = 3.5
"""A longer silence, in control periods, is a gap in the log."""


@dataclass(frozen=True)
class Segment:
    """Its times count from the moment at which a prediction begins. What is measured before that gives the state."""

    record: Record
    moment: float
    """On the log's clock."""
    measured: Sequence[Series]
    """Their columns, one after another, are the channels."""
    start: np.ndarray
    """What a simulation needs to begin it, if anything."""
    commands: Series | None = None

    @property
    def fingerprint(self) -> set[tuple[float, ...]]:
        """Two logs of one match hold the same samples, to the last digit."""
        pairs = (zip(each.times + self.moment, each.values.tolist(), strict=True) for each in self.measured)
        return {(round(time, 4), *row) for samples in pairs for time, row in samples}


def around(series: Series, moment: float, before: float) -> Series:
    part = series.between(moment - before, moment + END)
    return Series(part.times - moment, part.values)


def moments(
    record: Record, times: np.ndarray, lead: float, usable: Callable[[float], bool], settling: float = 0.0
) -> Iterator[float]:
    """Of `times`, those whose segments are undisturbed and do not overlap.

    Each is measured from `lead` before, and undisturbed for `settling` seconds before that.
    """
    disturbances, free = record.disturbances(), -np.inf
    for moment in times:
        calm = moment - lead - settling - record.period, moment + END + record.period
        first, last = np.searchsorted(disturbances, calm)
        if moment - lead >= free - 1e-6 and first == last and usable(moment):
            free = moment + END
            yield float(moment)


def distinct(segments: Iterable[Segment]) -> list[Segment]:
    """Leave out what a second log tells again, or it would count twice and be both fitted and held out."""
    seen: set[tuple[float, ...]] = set()
    kept = []
    for segment in segments:
        if len((own := segment.fingerprint) & seen) <= len(own) / 4:
            kept.append(segment)
            seen |= own
    return kept


def evenly(segments: Sequence[Segment], most: int) -> list[Segment]:
    """At most so many, evenly spread."""
    return [segments[index] for index in np.linspace(0, len(segments) - 1, min(most, len(segments))).astype(int)]


def tabulate(segments: Sequence[Segment]) -> tuple[np.ndarray, np.ndarray]:
    """The times and the values of all that was measured, each `[segment, sample, channel]` and padded with NaN."""
    samples = max(len(series.times) for segment in segments for series in segment.measured)
    ends = np.cumsum([0, *(series.values.shape[1] for series in segments[0].measured)])
    times, values = np.full((2, len(segments), samples, ends[-1]), np.nan)
    for index, segment in enumerate(segments):
        for series, first, last in zip(segment.measured, ends, ends[1:], strict=False):
            cells = index, slice(len(series.times)), slice(first, last)
            times[cells], values[cells] = series.times[:, None], series.values
    return times, values
