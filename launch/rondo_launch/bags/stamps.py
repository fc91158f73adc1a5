"""From each sender's clock to the recorder's. A message is stamped by the one, and its arrival by the other."""

import numpy as np

LATENCY = 0.05
"""Stamps that are behind by less than this are taken as they are, since messages take time to arrive."""
ASTRAY = 1.0
"""A stamp that is this far from the sender's usual is of no use."""


def clock_offset(stamps: np.ndarray, arrivals: np.ndarray) -> float:
    """How far ahead the sender's clock is, judged by its quickest messages."""
    ahead = (stamps - arrivals)[np.isfinite(stamps)]
    if not len(ahead):
        return 0.0
    usual = np.quantile(ahead, 0.5, method="higher")
    offset = float(np.quantile(ahead[abs(ahead - usual) < ASTRAY], 0.99))
    return offset if abs(offset) > LATENCY else 0.0


def sending_times(stamps: np.ndarray, arrivals: np.ndarray, offset: float) -> tuple[np.ndarray, np.ndarray]:
    """By the recorder's clock, and which stamps were astray. A message with no good stamp is timed by its arrival."""
    good = abs(stamps - offset - arrivals) < ASTRAY
    return np.where(good, stamps - offset, arrivals), ~good & np.isfinite(stamps)
