"""How far predictions miss what was logged, before and after a fit, on segments that the fit never saw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rondo_calibration.dynamics.experiment import Experiment, Measure
from rondo_calibration.dynamics.segments import HORIZON, LEEWAY, Segment, tabulate

BEFORE, AFTER = 0, 1


@dataclass(frozen=True)
class Miss:
    """Root mean squares."""

    unit: str
    before: float
    after: float
    noise: float
    """The part of `after` that differs from one sample to the next, which no model could predict."""


class Gap:
    """A prediction knows the commands, and what was measured up to its start."""

    def __init__(self, experiment: Experiment, segments: Sequence[Segment], fitted: Mapping[str, float]) -> None:
        self.experiment, self.segments = experiment, segments
        self.times, self.measured = tabulate(segments)
        nominal = {each.name: each.nominal for each in experiment.parameters}
        values = {name: np.array([before, fitted.get(name, before)]) for name, before in nominal.items()}
        simulated = experiment.sample(values, segments, self.times)
        self.predicted = experiment.align(simulated, self.measured, self.times, self.times <= 0)
        """`[before or after, segment, sample, channel]`"""
        self._errors = np.ma.masked_invalid(self.predicted - self.measured)
        self.measures = [each for each in experiment.measures if np.isfinite(self.error(each, HORIZON)).all()]

    def error(self, measure: Measure, ahead: float) -> np.ndarray:
        """Before and after, that many seconds into a prediction."""
        near = abs(self.times - ahead) <= LEEWAY + 1e-6
        return np.array([_size(np.ma.masked_where(~near, errors), measure) for errors in self._errors])

    def misses(self) -> dict[str, Miss]:
        jitter, found = np.ma.diff(self._errors[AFTER], axis=1) / np.sqrt(2), {}
        for measure in self.measures:
            unit, (before, after) = self.experiment.channels[measure.channels[0]].unit, self.error(measure, HORIZON)
            found[measure.name] = Miss(unit, float(before), float(after), _size(jitter, measure))
        return found


def _size(errors: np.ma.MaskedArray, measure: Measure) -> float:
    squares = errors[..., measure.channels].compressed() ** 2
    coordinates = len(measure.channels) if measure.distance else 1
    return float(np.sqrt(squares.mean() * coordinates)) if squares.size else np.nan
