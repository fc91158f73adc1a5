"""Robust least squares over segments, and how far its answer can be trusted."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, stats

from rondo_calibration.dynamics.experiment import Experiment
from rondo_calibration.dynamics.segments import Segment, tabulate

ROUNDS = 3
"""Of weighing the channels and the segments by what is left of their errors, and fitting again."""
EVALUATIONS = 12
"""At most, in each round."""
OUTLIER = 3.0
"""An error counts ever less beyond this many standard deviations."""
LASTING = 0.5
"""The share of a segment for which an error of the model lasts."""
ENOUGH = 40
"""Samples, for a segment to be weighed by its own variance. With fewer, that would silence each one with a leap."""
DIVERGED = 1e3
"""The error of a simulation that has blown up, in standard deviations."""
PROBE = 0.15
"""A finite difference changes the residuals by about this many standard deviations, or the values by a margin."""
PRIOR = 30.0
"""A standard deviation about the nominal value, in margins. It only keeps what the logs do not show from wandering."""
SCAN = 9
"""The delay is first tried at this many values, because a search from the wrong one can lock on the wrong beat."""


@dataclass(frozen=True)
class Evidence:
    """The fit's gradient and curvature, segment by segment, with the parameters counted in margins."""

    gradients: np.ndarray
    """`[segment, parameter]`"""
    curvatures: np.ndarray
    """`[segment, parameter, parameter]`"""

    def half_widths(self, free: np.ndarray) -> np.ndarray:
        """Of 95% intervals, with the parameters outside the mask `free` held.

        Errors within a segment hang together, so the scatter between segments gives the variance: a cluster-robust
        sandwich. It is never taken to be less than that of independent errors.
        """
        gradients, count = self.gradients[:, free], len(self.gradients)
        inverse = np.linalg.inv(self.curvatures.sum(0)[np.ix_(free, free)] + np.eye(free.sum()) / PRIOR**2)
        spare = count - free.sum()
        sandwich = inverse @ (gradients.T @ gradients) @ inverse * count / spare
        widths = np.zeros(len(free))
        widths[free] = stats.t.ppf(0.975, spare) * np.sqrt(np.maximum(sandwich.diagonal(), inverse.diagonal()))
        return widths

    def pull(self, segments: np.ndarray, free: np.ndarray) -> np.ndarray:
        """How far the segments of a mask would move the fit by themselves. What they hardly show stays."""
        curvature = self.curvatures[segments].sum(0)[np.ix_(free, free)] + np.eye(free.sum())
        steps = np.zeros(len(free))
        steps[free] = -np.linalg.solve(curvature, self.gradients[segments].sum(0)[free])
        return steps


class Fit:
    """`point` has a value for each of the experiment's parameters."""

    def __init__(self, experiment: Experiment, segments: Sequence[Segment], on_rollout: Callable[[], object]) -> None:
        self._experiment, self._segments, self._on_rollout = experiment, segments, on_rollout
        self._times, self._measured = tabulate(segments)
        self._known = np.isfinite(self._measured)
        parameters = experiment.parameters
        self.names = [each.name for each in parameters]
        self.margins = np.array([each.margin for each in parameters])
        self.nominal = np.array([each.nominal for each in parameters])
        self.point, self._bounds = self.nominal.copy(), np.transpose([each.bounds for each in parameters])
        self._weights = np.ones(len(experiment.channels))

    def solve(self, held: Collection[str]) -> Evidence:
        """From `point`, with the `held` parameters at their nominal values."""
        free = np.array([name not in held for name in self.names])
        self.point = np.where(free, self.point, self.nominal)
        self._probes, self._rough = PROBE * np.eye(free.sum()), True
        self._weigh(segments=False)
        if "command_delay" in self.names and "command_delay" not in held:
            delays = np.linspace(0, self._bounds[1, self.names.index("command_delay")], SCAN, endpoint=False)
            self._try([{"command_delay": delay} for delay in delays], free)
        for number in range(ROUNDS):
            self._rough = number < ROUNDS - 1
            self._weigh(segments=number > 0)
            if not self._rough:
                self._try(self._experiment.rivals(dict(zip(self.names, self.point, strict=True))), free)
            evidence = self._descend(free)
        return evidence

    def _errors(self, points: np.ndarray) -> np.ndarray:
        """`[candidate, segment, sample, channel]`, and NaN where nothing was measured or a simulation blew up."""
        experiment, values = self._experiment, dict(zip(self.names, points.T, strict=True))
        simulated = experiment.sample(values, self._segments, self._times, self._rough)
        self._on_rollout()
        return experiment.align(simulated, self._measured, self._times, self._known) - self._measured

    def _scaled(self, points: np.ndarray) -> np.ndarray:
        """`[candidate, residual]`: the errors in standard deviations, segment after segment."""
        scaled = np.nan_to_num(self._errors(points) * self._weights, nan=DIVERGED).clip(-DIVERGED, DIVERGED)
        return (scaled * self._known).reshape(len(points), -1)

    def _weigh(self, segments: bool) -> None:
        """A channel that the model follows closely counts for more. A segment with a push counts for less."""
        errors = np.ma.masked_invalid(self._errors(self.point[None])[0])
        whole, noise = (_deviation(each) ** 2 for each in (errors, np.ma.diff(errors, axis=1) / np.sqrt(2)))
        if segments and errors.shape[1] >= ENOUGH:
            whole = np.maximum(whole, (errors**2).mean(1, keepdims=True).filled(0))
        # What is not noise is the model's own error, which is the same for many samples and does not average out.
        lasting = np.maximum(whole - noise, 0) * errors.shape[1] * LASTING
        resolution, trust = np.transpose([(each.resolution, each.trust) for each in self._experiment.channels])
        spread = np.maximum(np.sqrt(whole + lasting), resolution)
        worse = np.sqrt(((errors / spread) ** 2).mean(1, keepdims=True).filled(1)) / 2
        self._weights = trust / spread / (np.maximum(worse, 1) if segments else 1)

    def _try(self, changes: Sequence[Mapping[str, float]], free: np.ndarray) -> None:
        """Make the best of these changes, if any is for the better."""
        rows = [[each.get(*pair) for pair in zip(self.names, self.point, strict=True)] for each in [{}, *changes]]
        points = np.unique(np.where(free, np.array(rows, float), self.point).clip(*self._bounds), axis=0)
        self.point = points[(_softened(self._scaled(points))[0] ** 2).sum(1).argmin()]

    def _descend(self, free: np.ndarray) -> Evidence:
        """The optimiser's unknowns are the free parameters, in margins from their nominal values."""
        directions = np.diag(self.margins)[free]
        low, high, start = (((each - self.nominal) / self.margins)[free] for each in (*self._bounds, self.point))
        last = {}

        def residuals(x: np.ndarray) -> np.ndarray:
            last["scaled"] = self._scaled((self.nominal + x @ directions)[None])[0]
            return np.concatenate([_softened(last["scaled"])[0], x / PRIOR])

        def jacobian(x: np.ndarray) -> np.ndarray:
            """The optimiser asks for it only where it has just asked for the residuals."""
            outside = (low - x - self._probes).clip(0).sum(1) > (low - x + self._probes).clip(0).sum(1)
            probed = np.maximum(x + np.where(outside[:, None], -self._probes, self._probes), low)
            changes = self._scaled(self.nominal + probed @ directions) - last["scaled"]
            slopes = np.linalg.pinv(probed - x) @ changes * _softened(last["scaled"])[1]
            # Contacts make the physics rough, and short steps would take that for a slope along a flat valley. So the
            # next probes follow the valley's own axes, each as far as it takes to see a change.
            curvatures, axes = np.linalg.eigh(slopes @ slopes.T / self._known.sum())
            self._probes = (axes * PROBE / np.sqrt(curvatures.clip(PROBE**2))).T
            return np.vstack([slopes.T, np.eye(len(x)) / PRIOR])

        result = optimize.least_squares(
            residuals, start, jacobian, (low, high), x_scale="jac", ftol=3e-4, xtol=1e-3, max_nfev=EVALUATIONS
        )
        self.point, count = self.nominal + result.x @ directions, len(self._segments)
        slopes = result.jac[: -len(start)].reshape(count, -1, len(start)) @ np.eye(len(free))[free]
        left = result.fun[: -len(start)].reshape(count, -1)
        return Evidence(np.einsum("srp,sr->sp", slopes, left), slopes.mT @ slopes)


def _deviation(errors: np.ma.MaskedArray) -> np.ndarray:
    """Each channel's standard deviation, from its median so that outliers do not count."""
    return np.ma.median(abs(errors), (0, 1)).filled(0) / stats.norm.ppf(0.75)


def _softened(errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Residuals whose squares sum to Cauchy's loss, and their slopes."""
    squares = (errors / OUTLIER) ** 2 + 1e-12
    shrinkage = np.sqrt(np.log1p(squares) / squares)
    return errors * shrinkage, 1 / (shrinkage * (1 + squares))
