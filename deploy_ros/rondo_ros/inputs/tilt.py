"""How far a trunk leans, from its IMU alone."""

import numpy as np

from rondo_ros.inputs.rotations import about, lean, rotate
from rondo_ros.inputs.stream import Stream

SETTLING_SECONDS = 1.0
LONGEST_GAP = 0.5
"""After a longer silence, in seconds, it starts afresh."""


class Tilt:
    """A complementary filter. The accelerometer's mean points up, in a frame that the gyro keeps from turning."""

    def __init__(self, gyro: Stream, accelerometer: Stream) -> None:
        self._accelerometer = accelerometer
        self._up: np.ndarray | None = None
        self._stamp = 0.0
        gyro.watchers.append(self._turn)

    @property
    def angle(self) -> float:
        """In radians. It is 0 until the IMU has been heard."""
        return 0.0 if self._up is None else lean(self._up.tolist())

    def _turn(self, rates: np.ndarray, stamp: float) -> None:
        force = self._accelerometer.value
        if force is None or not (np.isfinite(force).all() and np.isfinite(rates).all()):
            return
        seconds, self._stamp = stamp - self._stamp, stamp
        if self._up is None or not 0 <= seconds <= LONGEST_GAP:
            self._up = force
            return
        turned = np.array(rotate(about((-seconds * rates).tolist()), self._up.tolist()))
        self._up = turned + (force - turned) * seconds / SETTLING_SECONDS
