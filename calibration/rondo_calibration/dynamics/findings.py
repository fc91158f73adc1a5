"""What a fit determines, what it does not, and the ranges that training should draw from."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from rondo_calibration.dynamics.experiment import Blind, Experiment
from rondo_calibration.dynamics.fit import Evidence, Fit
from rondo_calibration.dynamics.parameters import Parameter
from rondo_calibration.dynamics.segments import Segment
from rondo_sim.dynamics import Estimate

DIGITS = 4


@dataclass
class Findings:
    estimates: dict[str, Estimate] = field(default_factory=dict)
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    undetermined: dict[str, str] = field(default_factory=dict)


def identify(
    experiment: Experiment, segments: Sequence[Segment], hold: Collection[str], on_rollout: Callable[[], object]
) -> Findings:
    fit, parameters = Fit(experiment, segments, on_rollout), experiment.parameters
    held = experiment.blind | {name: Blind("it was held") for name in fit.names if name in hold}
    if len(held) == len(parameters):
        return Findings(undetermined={name: blind.reason for name, blind in held.items()})
    evidence = fit.solve(held)
    if confounded := _confounded(fit, parameters, evidence, held):
        held |= confounded
        evidence = fit.solve(held)

    findings, free = Findings(), np.array([name not in held for name in fit.names])
    owners = np.array([segment.record.name for segment in segments])
    pulls = [evidence.pull(owners == owner, free) for owner in np.unique(owners)]
    each_robots = fit.point + (np.array(pulls) * fit.margins if len(pulls) > 1 else np.zeros((1, len(free))))
    grains = [each.grain * each.margin_at(value) for each, value in zip(parameters, fit.point, strict=True)]
    widths = np.hypot(evidence.half_widths(free) * fit.margins, grains)
    for parameter, value, width, own in zip(parameters, fit.point, widths, each_robots.T, strict=True):
        name, margin = parameter.name, parameter.margin_at(value)
        if reason := held[name].reason if name in held else _doubt(parameter, value, width):
            findings.undetermined[name] = reason
            continue
        assumes = tuple(other for other, blind in held.items() if name in blind.absorbed_by)
        interval = _rounded(value - width), _rounded(value + width)
        findings.estimates[name] = Estimate(value=_rounded(value), interval=interval, assumes=assumes)
        # The robots will not be as they were on the day, so the range is wider than the interval.
        reach, (least, most) = max(margin, 2 * width), parameter.bounds
        low, high = np.clip([min(value, *own) - reach, max(value, *own) + reach], least, most)
        findings.ranges[name] = _rounded(low), _rounded(high)
    return findings


def _confounded(
    fit: Fit, parameters: Sequence[Parameter], evidence: Evidence, held: Collection[str]
) -> dict[str, Blind]:
    """The loose parameters that keep earlier ones loose. Holding them lets those stand for both."""
    free, found = np.array([name not in held for name in fit.names]), {}
    allowed = np.array([each.tolerance(value) for each, value in zip(parameters, fit.point, strict=True)]) / fit.margins
    for index in reversed(range(len(free))):
        loose, without = evidence.half_widths(free) > allowed, free & (np.arange(len(free)) != index)
        if loose[index] and (freed := loose & without & (evidence.half_widths(without) <= allowed / 2)).any():
            others = tuple(np.array(fit.names)[freed].tolist())
            found[fit.names[index]], free = (
                Blind(f"the logs cannot tell it from {' and '.join(others)}", others),
                without,
            )
    return found


def _doubt(parameter: Parameter, value: float, width: float) -> str | None:
    (low, high), unit = parameter.bounds, parameter.unit
    if width > parameter.tolerance(value):
        return f"the logs show it only to within {f'{width:.2g} {unit}'.strip()}"
    if np.isclose(value, high) or (low and np.isclose(value, low)):
        return f"the fit ran to its limit of {f'{value:.3g} {unit}'.strip()}; check the profile and the clocks"
    return None


def _rounded(value: float) -> float:
    """No parameter is below zero."""
    return float(f"{max(value, 0):.{DIGITS}g}")
