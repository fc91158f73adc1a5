"""Tells a sensor that has frozen from one that has no noise, as in another simulator."""

from collections import deque
from collections.abc import Sequence
from itertools import pairwise

REPEATED_POSE = "repeats one pose exactly: the body is hidden, or its tracker has frozen"
SAME = 1e-7
"""Values this close are one value: a driver's low-pass only creeps up on an input that has frozen."""
REVERSALS = 5
"""In 20 samples. The smooth path of a moving body changes every value too, but hardly ever turns back."""


class Repeats:
    """A sensor has shown its noise once its first three values all change at every sample, and one keeps reversing."""

    def __init__(self) -> None:
        self._last: Sequence[float] = ()
        self._rises: deque[list[bool]] = deque(maxlen=20)
        self._noisy = False

    def frozen(self, values: Sequence[float]) -> bool:
        """Take in a sample, and say whether it is a noisy sensor's last one again."""
        changes = [new - old for new, old in zip(values, self._last or values, strict=True)]
        self._last = tuple(values)
        if self._noisy:
            return all(abs(change) <= SAME for change in changes)
        if all(abs(change) > SAME for change in changes[:3]):
            self._rises.append([change > 0 for change in changes[:3]])
        else:
            self._rises.clear()
        reversals = (sum(a != b for a, b in pairwise(row)) for row in zip(*self._rises, strict=True))
        self._noisy = max(reversals, default=0) >= REVERSALS
        return False
