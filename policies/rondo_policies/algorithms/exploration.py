"""The noise that a learner adds to its actions."""

import math

import torch
from rsl_rl.modules.distribution import GaussianDistribution
from torch import Tensor

HALF_LOG_TAU = math.log(math.tau) / 2


class Exploration(GaussianDistribution):
    """rsl-rl's Gaussian, without taking the logarithm of the one deviation anew for each sample."""

    def __init__(self, actions: int, deviation: float) -> None:
        super().__init__(actions, deviation, (0.05, 2.0), std_type="log")

    def update(self, mlp_output: Tensor) -> None:
        self._mean, self._log_std = mlp_output, self.log_std_param.clamp(*self.log_std_range)

    @property
    def mean(self) -> Tensor:
        return self._mean

    @property
    def std(self) -> Tensor:
        return self._log_std.exp().expand_as(self._mean)

    @property
    def entropy(self) -> Tensor:
        return (self._log_std + (HALF_LOG_TAU + 0.5)).sum()

    def log_prob(self, outputs: Tensor) -> Tensor:
        return -self._surprise(outputs) - (self._log_std + HALF_LOG_TAU).sum()

    def divergence(self, old_mean: Tensor, old_std: Tensor) -> Tensor:
        """The KL divergence from an earlier self, whose deviation was `[action]`."""
        change = old_std.log() - self._log_std
        return self._surprise(old_mean) + (torch.expm1(2 * change) / 2 - change).sum()

    def _surprise(self, points: Tensor) -> Tensor:
        return (points - self._mean).square() @ (torch.exp(-2 * self._log_std) / 2)
