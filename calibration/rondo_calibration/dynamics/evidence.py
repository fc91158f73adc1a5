"""How far a fit's answer can be trusted. Parameters are counted in margins, and errors in standard deviations."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from rondo_calibration.dynamics.loss import curvature_share

PRIOR = 30.0
"""A standard deviation about the nominal value, in margins. It only keeps what the logs do not show from wandering."""
PATTERNS = 16
"""An error of the model recurs whenever the motion does. Any log holds at most so many independent ones."""


@dataclass(frozen=True)
class Evidence:
    """The fit, made linear about its answer. In each method, the parameters outside the mask `free` are held."""

    residuals: np.ndarray
    """`[segment, sample, channel]`, and 0 where nothing was measured."""
    slopes: np.ndarray
    """`[segment, sample, channel, parameter]`"""
    nuisances: np.ndarray
    """`[nuisance, end, segment, sample, channel]`: how the residuals change at each end of a nuisance's range."""

    def half_widths(self, free: np.ndarray) -> np.ndarray:
        """Of 95% intervals."""
        # Both are read from the same residuals: as errors that come anew with each segment, or as ones that recur.
        residual = np.maximum(self._scatter(free), self._discrepancy(free))
        unconverged = self.shift(self.residuals, free)
        widths = np.zeros(len(free))
        widths[free] = np.linalg.norm([residual, self._nuisance(free), unconverged], axis=0)
        return widths

    def shift(self, change: np.ndarray, free: np.ndarray) -> np.ndarray:
        """How the free parameters would move to make up for a change `[..., segment, sample, channel]`."""
        return -np.tensordot(change, self.slopes[..., free], 3) @ self._covariance(free)

    def leverages(self, free: np.ndarray) -> np.ndarray:
        """Each segment's share in the answer. They sum to the number of parameters."""
        return np.einsum("pq,sqp->s", self._covariance(free), self._curvatures(free))

    def pull(self, segments: np.ndarray, free: np.ndarray) -> np.ndarray:
        """How far the segments of a mask would move the fit by themselves. What they hardly show stays."""
        curvature = self._curvatures(free)[segments].sum(0) + np.eye(free.sum())
        steps = np.zeros(len(free))
        steps[free] = -np.linalg.solve(curvature, self._gradients(free)[segments].sum(0))
        return steps

    def _scatter(self, free: np.ndarray) -> np.ndarray:
        """Errors within a segment hang together, so this is a jackknife that leaves out one segment at a time.

        Neighbours may hang together too (Newey and West). Where a few segments carry a parameter, it has few degrees
        of freedom (Satterthwaite). It is never less than for independent errors.
        """
        curvatures, covariance = self._curvatures(free), self._covariance(free)
        others = curvatures.sum(0) - curvatures + np.eye(free.sum()) / PRIOR**2
        moves = np.linalg.solve(others, self._gradients(free)[..., None])[..., 0]
        moves /= max(curvature_share(self.residuals[self.residuals != 0]), 0.5)
        variance = (moves**2).sum(0) + (moves[1:] * moves[:-1]).sum(0).clip(0)
        shares = np.einsum("pq,sqr,rp->sp", covariance, curvatures, covariance) + 1e-30
        freedom = (shares.sum(0) ** 2 / (shares**2).sum(0)).clip(2)
        return stats.t.ppf(0.975, freedom) * np.sqrt(np.maximum(variance, covariance.diagonal()))

    def _nuisance(self, free: np.ndarray) -> np.ndarray:
        """The bias that each would cause at the worse end of its range."""
        return np.linalg.norm(abs(self.shift(self.nuisances, free)).max(1), axis=0)

    def _discrepancy(self, free: np.ndarray) -> np.ndarray:
        """What the model lacks is seen where it differs from every parameter's effect, and is as large elsewhere.

        Its size is the covariance of neighbouring residuals, to which noise adds nothing, less what chance gives.
        """
        products = (self.residuals[:, 1:] * self.residuals[:, :-1]).sum(1)
        lasting = (products.sum(0) - 2 * products.std(0) * np.sqrt(len(products))).clip(0)
        influence = self.slopes[..., free] @ self._covariance(free)
        return stats.norm.ppf(0.975) * np.sqrt(lasting @ (influence**2).sum((0, 1)) / PATTERNS)

    def _gradients(self, free: np.ndarray) -> np.ndarray:
        """`[segment, parameter]`"""
        return np.einsum("stcp,stc->sp", self.slopes[..., free], self.residuals)

    def _curvatures(self, free: np.ndarray) -> np.ndarray:
        """`[segment, parameter, parameter]`"""
        slopes = self.slopes[..., free].reshape(len(self.slopes), -1, free.sum())
        return slopes.mT @ slopes

    def _covariance(self, free: np.ndarray) -> np.ndarray:
        """If the errors were independent."""
        return np.linalg.inv(self._curvatures(free).sum(0) + np.eye(free.sum()) / PRIOR**2)
