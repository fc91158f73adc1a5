"""What a Crazyflie's firmware makes of the commands that reach it, for drones that are flown from outside."""

import numpy as np

SILENCE_SECONDS = 2.0
TOUCHDOWN = 0.04
"""A landing ends at this height, in metres."""
AIRBORNE = 0.1


class CrazyflieFirmware:
    """A velocity cancels any landing, and holds until the drone is released from it."""

    def __init__(self) -> None:
        self.armed = False
        self.powered = False
        self.mishap: str | None = None
        """Why its motors stopped in the air, if they have. Whoever reports it clears it."""
        self._locked = False
        self._velocity: np.ndarray | None = None
        self._sink_speed: float | None = None
        self._height = self._silence = 0.0

    def follow(self, velocity: np.ndarray) -> None:
        self._velocity, self._sink_speed, self._silence = velocity, None, 0.0

    def land(self, seconds: float) -> None:
        # A little ahead of time, so that its lag does not make it late.
        self._sink_speed = self._sink_speed or 1.1 * max(self._height, AIRBORNE) / seconds

    def release(self) -> None:
        self._velocity = None

    def emergency(self) -> None:
        """Cuts the motors. Nothing but a restart of the drone undoes it."""
        self._locked = True

    def step(self, height: float, seconds: float) -> np.ndarray:
        """The velocity for its controller, in the arena's frame. It counts only if the drone is then `powered`."""
        self._height, self._silence = height, self._silence + seconds
        velocity, why = self._velocity, "it was released from its velocities with no landing planned"
        if self._locked:
            velocity, why = None, "an emergency stop has cut its motors, until it is restarted"
        elif not self.armed:
            velocity, why = None, "it was disarmed"
        elif velocity is not None and self._silence > SILENCE_SECONDS:
            velocity, why = None, f"no velocity has come for {SILENCE_SECONDS:g} s"
            self.armed, self._velocity = False, None
        elif velocity is None and self._sink_speed and height > TOUCHDOWN:
            velocity = np.array([0, 0, -self._sink_speed])
        elif velocity is None:
            self._sink_speed = None
        if self.powered and velocity is None and height > AIRBORNE:
            self.mishap = why
        self.powered = velocity is not None
        return np.zeros(3) if velocity is None else velocity
