"""Where a swarm's close-up looks: for a few seconds at a time, at the place where most is about to happen."""

import numpy as np


def busiest(places: np.ndarray, weights: np.ndarray, span: float, size: tuple[float, float]) -> complex:
    """The centre of the square, `span` metres across and within an arena of `size`, that holds the most weight."""
    known = np.isfinite(places)
    places, weights = places[known], weights[known]
    if not len(places):
        return 0j
    # Each place votes for the 3 × 3 cells around its own. They make 3/4 of the square, so none is at its edge.
    cells = np.round(places / (span / 4))
    around = np.array([x + 1j * y for x in (-1, 0, 1) for y in (-1, 0, 1)])
    candidates, votes = np.unique((cells[:, None] + around).ravel(), return_inverse=True)
    best = candidates[np.bincount(votes, np.repeat(weights, len(around))).argmax()]
    within = abs(cells - best) < 2
    centre = np.average(places[within], weights=weights[within])
    x, y = (max(side - span, 0) / 2 for side in size)
    return complex(np.clip(centre.real, -x, x), np.clip(centre.imag, -y, y))
