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


def clock_offsets(stamps: np.ndarray, arrivals: np.ndarray) -> np.ndarray:
    """How far ahead the sender's clock was at each message, in order of arrival. NaN where there is no stamp."""
    offsets, stamped = stamps - arrivals, np.isfinite(stamps)
    if count := int(stamped.sum()):
        messages = count * WINDOW / max(np.ptp(arrivals[stamped]), WINDOW / 2)
        # A closing fills the dips that late messages make, and keeps ramps and steps where they are.
        offsets[stamped] = ndimage.grey_closing(offsets[stamped], size=max(3, int(messages)) | 1)
    return offsets


def sending_times(stamps: np.ndarray, arrivals: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of one topic's messages, by the recorder's clock, and which stamps were astray.

    A message whose stamp is missing, astray, or the same as the last one's is timed by its arrival.
    """
    near = abs(stamps - offsets - arrivals) < ASTRAY
    renewed = np.diff(stamps, prepend=np.nan) != 0
    return np.where(near & renewed, stamps - offsets, arrivals), ~near & np.isfinite(stamps)
