"""What a fit determines, what it does not, and the ranges that training should draw from."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from rondo_calibration.dynamics.experiment import Blind
from rondo_calibration.dynamics.fit import Fit
from rondo_calibration.dynamics.parameters import Parameter
from rondo_sim.config.dynamics import Estimate

DIGITS = 4
RIPPLE = 0.25
"""The share of the physics step's effect on a value that depends on where the delays fall between two steps."""


@dataclass
class Findings:
    estimates: dict[str, Estimate] = field(default_factory=dict)
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    undetermined: dict[str, str] = field(default_factory=dict)
    continuous: dict[str, float] = field(default_factory=dict)
    """Each estimate without the effect of the physics step."""
    predicting: dict[str, float] = field(default_factory=dict)
    """The values with which to predict the logs: the estimates, and those that describe only the logs."""

    def add(self, fit: Fit, hold: Collection[str]) -> None:
        """Solve a fit with the parameters `hold` left at the model's values, and judge each of its values."""
        experiment = fit.experiment
        held = experiment.blind | {name: Blind("it was held") for name in fit.names if name in hold}
        if len(held) == len(fit.names):
            self.undetermined |= {name: blind.reason for name, blind in held.items()}
            return
        fit.solve(held)
        widths = _half_widths(fit, fit.free)
        # An interval holds whatever the loose parameters are, even if they are then held for the sake of the value.
        plausible = [fit.point - widths, fit.point + widths]
        if confounded := _confounded(fit):
            held |= confounded
            fit.solve(held)
        continuous = fit.continuous()
        widths = np.hypot(_half_widths(fit, fit.free), RIPPLE * (continuous - fit.point))
        plausible += [point + side * widths for point in (fit.point, continuous) for side in (-1, 1)]
        ends = np.column_stack([np.min(plausible, 0), np.max(plausible, 0)]) + _traded(fit)
        each_robots = _each_robots(fit)

        for index, parameter in enumerate(experiment.parameters):
            name, value, width = parameter.name, fit.point[index], widths[index]
            if name in experiment.incidental and name not in held:
                self.undetermined[name], self.predicting[name] = experiment.incidental[name], value
                continue
            if reason := held[name].reason if name in held else _doubt(parameter, value, width):
                self.undetermined[name] = reason
                continue
            assumes = tuple(other for other, blind in held.items() if name in blind.absorbed_by)
            interval = _rounded(ends[index, 0]), _rounded(min(ends[index, 1], parameter.bounds[1] + width))
            self.estimates[name] = Estimate(value=_rounded(value), interval=interval, assumes=assumes)
            self.continuous[name], self.predicting[name] = _rounded(continuous[index]), _rounded(value)
            # The robots will not be as they were on the day, so the range is wider than what the logs leave open.
            reach, own = max(parameter.margin_at(value), 2 * width), each_robots[:, index]
            low, high = np.clip([min(value, *own) - reach, max(value, *own) + reach], *parameter.bounds)
            self.ranges[name] = _rounded(low), _rounded(high)


def _half_widths(fit: Fit, free: np.ndarray) -> np.ndarray:
    grains = [each.grain * each.margin_at(at) for each, at in zip(fit.experiment.parameters, fit.point, strict=True)]
    return np.hypot(fit.evidence.half_widths(free) * fit.margins, grains)


def _traded(fit: Fit) -> np.ndarray:
    """`[parameter, end]`: time that may belong to the other delay. Poses that are timed late move it to commands."""
    lag = max(segment.record.pose_lag for segment in fit.segments)
    split = 0.0 if "sensor_delay" in fit.experiment.blind else fit.experiment.delay_split
    moves = {"command_delay": (-lag - split, split), "sensor_delay": (-split, lag + split)}
    return np.array([moves.get(name, (0.0, 0.0)) for name in fit.names])


def _each_robots(fit: Fit) -> np.ndarray:
    """`[robot, parameter]`: the values that each one's own segments suggest."""
    owners = np.array([segment.record.name for segment in fit.segments])
    if len(names := np.unique(owners)) == 1:
        return fit.point[None]
    return fit.point + np.array([fit.evidence.pull(owners == name, fit.free) for name in names]) * fit.margins


def _confounded(fit: Fit) -> dict[str, Blind]:
    """The loose parameters that other ones can stand for, once they are held.

    One is held if that makes an earlier one determined. Training leaves an undetermined one at the model's value, so
    that is also held if this moves a determined one by more than its interval.
    """
    parameters, free, point = fit.experiment.parameters, fit.free, fit.point
    found, order = {}, np.arange(len(free))

    def judge(values: np.ndarray, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The half widths, and which are determined."""
        widths = _half_widths(fit, mask)
        return widths, widths <= [each.tolerance(value) for each, value in zip(parameters, values, strict=True)]

    for index in reversed(order[free]):
        (widths, determined), without = judge(point, free), free & (order != index)
        if widths[index] <= parameters[index].margin_at(point[index]) or not without.any():
            continue
        moved = point.copy()
        change = fit.evidence.slopes[..., index] * (fit.nominal - point)[index] / fit.margins[index]
        moved[without] += fit.evidence.shift(change, without) * fit.margins[without]
        freed = ~determined & (order < index)
        biased = determined & ~determined[index] & (abs(moved - point) > widths)
        if (absorbing := without & judge(moved, without)[1] & (freed | biased)).any():
            others = tuple(np.array(fit.names)[absorbing].tolist())
            found[fit.names[index]] = Blind(f"the logs cannot tell it from {' and '.join(others)}", others)
            free, point = without, moved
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
    return float(f"{max(round(value, 9), 0):.{DIGITS}g}")
