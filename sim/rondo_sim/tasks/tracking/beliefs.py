"""A Kalman filter for each target, on its x, y, vx and vy. Doubles, as variances span ten orders of magnitude."""

import torch
from torch import Tensor


def double_integrator(period: float, density: float) -> tuple[Tensor, Tensor]:
    """The transition over a period, and the covariance that white acceleration of that spectral density adds."""
    transition = torch.tensor([[1, period], [0, 1]], dtype=torch.float64)
    noise = density * transition.new_tensor([[period**3 / 3, period**2 / 2], [period**2 / 2, period]])
    return torch.kron(transition, torch.eye(2)), torch.kron(noise, torch.eye(2))


TARGETS, ERRORS = "targets", "errors"
"""Readings: the beliefs, and for a teacher how far each is off."""


class Beliefs:
    """`mean` is `[world, target, 4]` and `covariance` `[world, target, 4, 4]`."""

    def __init__(self, shape: tuple[int, int], period: float, density: float, device: torch.device) -> None:
        self._transition, self._noise = (matrix.to(device) for matrix in double_integrator(period, density))
        self._identity = torch.eye(4, dtype=torch.float64, device=device)
        self.mean, self.covariance = self._noise.new_zeros(*shape, 4), self._identity.expand(*shape, 4, 4)

    @property
    def log_det(self) -> Tensor:
        return torch.logdet(self.covariance).float()

    def begin(self, worlds: Tensor, position: Tensor, variance: float) -> None:
        """In the masked worlds, believe each target to be at rest at its `position`, x + iy."""
        mean = torch.view_as_real(torch.stack([position, 0 * position], -1)).flatten(-2)
        self.mean = torch.where(worlds[:, None, None], mean, self.mean)
        self.covariance = torch.where(worlds[:, None, None, None], variance * self._identity, self.covariance)

    def predict(self) -> None:
        self.mean = self.mean @ self._transition.T
        self.covariance = self._transition @ self.covariance @ self._transition.T + self._noise

    def update(self, positions: Tensor, information: Tensor) -> None:
        """Take in measured positions `[world, target, sighting, 2]`, with the inverses of their covariances.

        A sighting that was not made has zero information.
        """
        pull = (information @ (positions - self.mean[..., None, :2])[..., None]).sum(2)
        total, across = information.sum(2), self.covariance[..., :2]
        gain = across @ torch.linalg.inv_ex(self._identity[:2, :2] + total @ across[..., :2, :]).inverse
        self.mean = self.mean + (gain @ pull)[..., 0]
        covariance = self.covariance - gain @ total @ across.mT
        self.covariance = (covariance + covariance.mT) / 2
