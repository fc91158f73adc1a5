"""Cauchy's loss, under which a push or a late message does little harm. Errors are in standard deviations."""

import numpy as np

OUTLIER = 3.0
"""An error counts ever less beyond this."""


def softened(errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Residuals whose squares sum to the loss, and their slopes."""
    squares = (errors / OUTLIER) ** 2 + 1e-12
    shrinkage = np.sqrt(np.log1p(squares) / squares)
    return errors * shrinkage, 1 / (shrinkage * (1 + squares))


def curvature_share(residuals: np.ndarray) -> float:
    """The loss's true curvature at these softened residuals, over what least squares takes it to be."""
    squares = np.expm1((residuals / OUTLIER) ** 2) + 1e-12
    assumed = softened(OUTLIER * np.sqrt(squares))[1] ** 2
    return float(((1 - squares) / (1 + squares) ** 2).sum() / assumed.sum())
