"""ALP-GMM: play most at the difficulties where returns are changing fastest."""

import warnings
from collections import deque
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from rondo_policies.common import ranks

FIT_EPISODES = 250
HISTORY = 2000
"""How many episodes are searched for the nearest earlier one."""
COMPONENTS = range(2, 11)
UNIFORM_SHARE = 0.2


class AlpGmm:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._unfitted = rng, 0
        self._history: deque[list[float]] = deque(maxlen=HISTORY)
        """The two difficulties, the absolute learning progress, and the return."""
        self._mixture: GaussianMixture | None = None

    def draw(self, count: int) -> np.ndarray:
        rng, mixture = self._rng, self._mixture
        uniform = rng.random((count, 2))
        if mixture is None:
            return uniform
        progress = mixture.means_[:, 2].clip(1e-9)
        chosen = rng.choice(len(progress), count, p=progress / progress.sum())
        spread = np.linalg.cholesky(mixture.covariances_[chosen, :2, :2])
        drawn = mixture.means_[chosen, :2] + (spread @ rng.standard_normal((count, 2, 1)))[..., 0]
        return np.where(rng.random((count, 1)) < UNIFORM_SHARE, uniform, drawn.clip(0, 1))

    def record(self, difficulty: np.ndarray, won: bool, reward: float) -> None:
        progress = 0.0
        if self._history:
            history = np.array(self._history)
            progress = abs(reward - history[np.linalg.norm(history[:, :2] - difficulty, axis=1).argmin(), 3])
        self._history.append([*difficulty.tolist(), float(progress), reward])
        self._unfitted += 1
        if self._unfitted == FIT_EPISODES:
            self._fit()

    def state(self) -> dict[str, Any]:
        return {"history": list(self._history)}

    def restore(self, state: dict[str, Any]) -> None:
        self._history.extend(state["history"])
        if len(self._history) >= FIT_EPISODES:
            self._fit()

    def _fit(self) -> None:
        points, seed = np.array(self._history)[-FIT_EPISODES:, :3], ranks.leaders(int(self._rng.integers(2**31)))
        # The floor on variance keeps a component from collapsing onto the edge, where draws are clipped to.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fits = [GaussianMixture(count, reg_covar=1e-3, random_state=seed).fit(points) for count in COMPONENTS]
        self._mixture, self._unfitted = min(fits, key=lambda fit: fit.aic(points)), 0
