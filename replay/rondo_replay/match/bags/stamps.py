"""From a sender's clock to the recorder's. A message is stamped by the one, and its arrival by the other.

A stamp less its arrival is the clocks' offset less the time in transit. So the upper envelope of those differences
follows the offset, as it drifts or steps, to within the transit of the quickest messages.
"""

import numpy as np
from scipy import ndimage

WINDOW = 10.0
"""In any stretch of this many seconds, some message is taken to have come promptly."""
ASTRAY = 1.0
"""A stamp that is this far from the sender's usual is of no use."""
JITTER = 0.01
"""A stamp may be this far ahead of its neighbours, however steady they are."""
OVERTAKEN = 0.05
"""A message cannot have been sent so long before one that came ahead of it on its topic."""


def without_outliers(stamps: np.ndarray, arrivals: np.ndarray) -> np.ndarray:
    """One topic's stamps, with NaN for those that are too far ahead: the envelope would take them for the clock.

    A clock that steps stays there, and so fills more than the top fifth of a window. A burst does not.
    """
    stamps, stamped = stamps.copy(), np.flatnonzero(np.isfinite(stamps))
    if len(stamped):
        offsets = stamps[stamped] - arrivals[stamped]
        size = min(max(21, _in_a_window(arrivals[stamped])), len(stamped) - 1) | 1
        usual, quick = (ndimage.percentile_filter(offsets, share, size) for share in (50, 80))
        stamps[stamped[offsets > quick + 4 * (quick - usual) + JITTER]] = np.nan
    return stamps


def clock_offsets(stamps: np.ndarray, arrivals: np.ndarray) -> np.ndarray:
    """How far ahead the sender's clock was at each message, in order of arrival. NaN where there is no stamp."""
    offsets, stamped = stamps - arrivals, np.isfinite(stamps)
    if stamped.any():
        # A closing fills the dips that late messages make, and keeps ramps and steps where they are.
        offsets[stamped] = ndimage.grey_closing(offsets[stamped], size=max(3, _in_a_window(arrivals[stamped])) | 1)
    return offsets


def sending_times(stamps: np.ndarray, arrivals: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of one topic's messages, by the recorder's clock, and which stamps were astray.

    A message whose stamp is missing, astray, or the same as the last one's is timed by its arrival.
    """
    near = abs(stamps - offsets - arrivals) < ASTRAY
    sent = np.where(near, stamps - offsets, np.nan)
    in_turn = arrivals >= np.maximum.accumulate(arrivals)  # Simulated time may begin again.
    near &= ~(in_turn & (sent < np.fmax.accumulate(sent) - OVERTAKEN))
    renewed = np.diff(stamps, prepend=np.nan) != 0
    return np.where(near & renewed, sent, arrivals), ~near & np.isfinite(stamps)


def _in_a_window(arrivals: np.ndarray) -> int:
    """How many messages come in one."""
    return int(len(arrivals) * WINDOW / max(np.ptp(arrivals), WINDOW / 2))
