"""Robust least squares over segments."""

import copy
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np
from scipy import optimize, stats

from rondo_calibration.dynamics.evidence import PRIOR, Evidence
from rondo_calibration.dynamics.experiment import Experiment
from rondo_calibration.dynamics.loss import softened
from rondo_calibration.dynamics.segments import Segment, evenly, tabulate

FIRST_SEGMENTS = 24
"""The search comes near the answer on so many, before it takes them all."""
EVALUATIONS = 12
"""At most, in each descent."""
LASTING = 0.5
"""The share of a segment for which an error of the model lasts."""
ENOUGH = 40
"""Samples, for a segment to be weighed by its own variance. With fewer, that would silence each one with a leap."""
DIVERGED = 1e3
"""The error of a simulation that has blown up, in standard deviations."""
PROBE = 0.5
"""A finite difference changes the residuals by about this many standard deviations, or the values by a margin.

Contacts make the simulation itself noisy, and a smaller change would be lost in that.
"""
SCAN = 9
"""The delay is first tried at this many values, because a search from the wrong one can lock on the wrong beat."""
REFINEMENT = 3
"""The effect of the physics step is found from steps that are so many times shorter."""
REFINED_SEGMENTS, REFINED_EVALUATIONS = 12, 4
"""That takes few, because it is fitted to a simulation, which has no noise."""


class Fit:
    """`point` has a value for each of the experiment's parameters, of which those of the mask `free` are fitted."""

    evidence: Evidence
    """Of the last `solve`."""

    def __init__(self, experiment: Experiment, segments: Sequence[Segment], on_rollout: Callable[[], object]) -> None:
        self._rough = False
        """See `Experiment.sample`."""
        self.experiment, self.segments, self._on_rollout = experiment, segments, on_rollout
        self._times, self._measured = tabulate(segments)
        self._known = np.isfinite(self._measured)
        parameters = experiment.parameters
        self.names = [each.name for each in parameters]
        self.margins = np.array([each.margin for each in parameters])
        self.nominal = np.array([each.nominal for each in parameters])
        self.point, self._bounds = self.nominal.copy(), np.transpose([each.bounds for each in parameters])
        self.free = np.ones(len(parameters), bool)
        self._weights = np.ones(len(experiment.channels))
        self._probes = np.empty((0, 0))
        """The steps of the finite differences, `[probe, free parameter]`, in margins."""

    def solve(self, held: Collection[str]) -> None:
        """From `point`, with the `held` parameters at their nominal values."""
        self.free = free = np.array([name not in held for name in self.names])
        few = Fit(self.experiment, evenly(self.segments, FIRST_SEGMENTS), self._on_rollout)
        few.point = np.where(free, self.point, self.nominal)
        few._approach(free)
        self.point, self._probes = few.point, few._probes
        self._weigh(segments=True)
        residuals, slopes = self._descend(free)
        self.evidence = Evidence(residuals, slopes, self._nuisance_changes())
        # Noise in the simulation stops a descent early. A Gauss-Newton step does not ask whether the loss falls.
        last = self.point.copy()
        last[free] += self.evidence.shift(residuals, free) * self.margins[free]
        if (last == last.clip(*self._bounds)).all():
            self.point = last

    def continuous(self) -> np.ndarray:
        """The values that would give the same motion as `point` does, if the physics had no steps.

        They are fitted to that motion with a shorter step, whose effect is of first order, and extrapolated to none.
        """
        chosen = np.argsort(-self.evidence.leverages(self.free))[:REFINED_SEGMENTS]
        finer = copy.copy(self)
        finer.experiment = self.experiment.refined(REFINEMENT)
        finer.segments = [self.segments[index] for index in chosen]
        finer._times, finer._known = self._times[chosen], self._known[chosen]
        finer._weights = np.broadcast_to(self._weights, self._known.shape)[chosen]
        finer._measured = (self._measured + self._errors(self.point[None])[0])[chosen]
        finer._descend(self.free, REFINED_EVALUATIONS)
        return self.point + (finer.point - self.point) * REFINEMENT / (REFINEMENT - 1)

    def _approach(self, free: np.ndarray) -> None:
        """Descend twice on the rough simulation, and then try the rivals on the true one."""
        self._probes, self._rough = PROBE * np.eye(free.sum()), True
        self._weigh(segments=False)
        if "command_delay" in np.array(self.names)[free]:
            delays = np.linspace(0, self._bounds[1, self.names.index("command_delay")], SCAN, endpoint=False)
            self._try([{"command_delay": delay} for delay in delays], free)
        for again in (False, True):
            self._weigh(segments=again)
            self._descend(free)
        self._rough = False
        if rivals := self.experiment.rivals(dict(zip(self.names, self.point, strict=True))):
            self._weigh(segments=True)
            self._try(rivals, free)

    def _nuisance_changes(self) -> np.ndarray:
        """As `Evidence` has them."""
        nuisances, changes = self.experiment.nuisances, []
        scaled = self._scaled(self.point[None])
        for name, ends in nuisances.items():
            moved = self._scaled(np.tile(self.point, (2, 1)), **{name: np.array(ends, float)})
            changes.append((moved - scaled) * softened(scaled)[1])
        return np.reshape(changes, (len(nuisances), 2, *self._known.shape))

    def _errors(self, points: np.ndarray, **nuisances: np.ndarray) -> np.ndarray:
        """`[candidate, segment, sample, channel]`, and NaN where nothing was measured or a simulation blew up."""
        experiment, values = self.experiment, dict(zip(self.names, points.T, strict=True))
        simulated = experiment.sample(values | nuisances, self.segments, self._times, self._rough)
        self._on_rollout()
        return experiment.align(simulated, self._measured, self._times, self._known) - self._measured

    def _scaled(self, points: np.ndarray, **nuisances: np.ndarray) -> np.ndarray:
        """`[candidate, residual]`: the errors in standard deviations, segment after segment."""
        scaled = np.nan_to_num(self._errors(points, **nuisances) * self._weights, nan=DIVERGED)
        return (scaled.clip(-DIVERGED, DIVERGED) * self._known).reshape(len(points), -1)

    def _weigh(self, segments: bool) -> None:
        """A channel that the model follows closely counts for more. A segment with a push counts for less."""
        errors = np.ma.masked_invalid(self._errors(self.point[None])[0])
        whole, noise = (_deviation(each) ** 2 for each in (errors, np.ma.diff(errors, axis=1) / np.sqrt(2)))
        if segments and errors.shape[1] >= ENOUGH:
            whole = np.maximum(whole, (errors**2).mean(1, keepdims=True).filled(0))
        # What is not noise is the model's own error, which is the same for many samples and does not average out.
        lasting = np.maximum(whole - noise, 0) * errors.shape[1] * LASTING
        resolution, trust = np.transpose([(each.resolution, each.trust) for each in self.experiment.channels])
        spread = np.maximum(np.sqrt(whole + lasting), resolution)
        worse = np.sqrt(((errors / spread) ** 2).mean(1, keepdims=True).filled(1)) / 2
        self._weights = trust / spread / (np.maximum(worse, 1) if segments else 1)

    def _try(self, changes: Sequence[Mapping[str, float]], free: np.ndarray) -> None:
        """Make the best of these changes, if any is for the better."""
        rows = [[each.get(*pair) for pair in zip(self.names, self.point, strict=True)] for each in [{}, *changes]]
        points = np.unique(np.where(free, np.array(rows, float), self.point).clip(*self._bounds), axis=0)
        self.point = points[(softened(self._scaled(points))[0] ** 2).sum(1).argmin()]

    def _descend(self, free: np.ndarray, evaluations: int = EVALUATIONS) -> tuple[np.ndarray, np.ndarray]:
        """Returns the residuals and their slopes. The unknowns are the free parameters, in margins from the nominal."""
        directions = np.diag(self.margins)[free]
        low, high, start = (((each - self.nominal) / self.margins)[free] for each in (*self._bounds, self.point))
        last = {}

        def residuals(x: np.ndarray) -> np.ndarray:
            last["scaled"] = self._scaled((self.nominal + x @ directions)[None])[0]
            return np.concatenate([softened(last["scaled"])[0], x / PRIOR])

        def jacobian(x: np.ndarray) -> np.ndarray:
            """The optimiser asks for it only where it has just asked for the residuals."""
            outside = (low - x - self._probes).clip(0).sum(1) > (low - x + self._probes).clip(0).sum(1)
            probed = np.maximum(x + np.where(outside[:, None], -self._probes, self._probes), low)
            changes = self._scaled(self.nominal + probed @ directions) - last["scaled"]
            slopes = np.linalg.pinv(probed - x) @ changes * softened(last["scaled"])[1]
            # Contacts make the physics rough, and short steps would take that for a slope along a flat valley. So the
            # next probes follow the valley's own axes, each as far as it takes to see a change.
            curvatures, axes = np.linalg.eigh(slopes @ slopes.T / self._known.sum())
            self._probes = (axes * PROBE / np.sqrt(curvatures.clip(PROBE**2))).T
            return np.vstack([slopes.T, np.eye(len(x)) / PRIOR])

        result = optimize.least_squares(
            residuals, start, jacobian, (low, high), x_scale="jac", ftol=3e-4, xtol=1e-3, max_nfev=evaluations
        )
        self.point, shape = self.nominal + result.x @ directions, self._known.shape
        slopes = result.jac[: -len(start)].reshape(*shape, -1) @ np.eye(len(free))[free]
        return result.fun[: -len(start)].reshape(shape), slopes


def _deviation(errors: np.ma.MaskedArray) -> np.ndarray:
    """Each channel's standard deviation, from its median so that outliers do not count."""
    return np.ma.median(abs(errors), (0, 1)).filled(0) / stats.norm.ppf(0.75)
