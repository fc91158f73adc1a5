"""What ROBOTIS's node, firmware and servos do with a twist, one number at a time and in their own number types."""

import math

import numpy as np

FLOAT = np.float32
UNITS_PER_METRE = FLOAT(1263.632956882)
MODELS = {"turtlebot3": (61, 0.160, 265), "turtlebot3-waffle": (77, 0.287, 330)}
"""The motors' rpm, the wheels' separation and the servos' Velocity Limit."""


class Firmware:
    def __init__(self, robot: str) -> None:
        rpm, separation, self.limit = MODELS[robot]
        self._separation, self._top = FLOAT(separation), FLOAT(0.033 * 2 * math.pi * rpm / 60)
        self.goals, self.rejected = [0, 0], 0

    def send(self, speed: float, turn: float) -> list[float]:
        """The speeds of the left and the right rim afterwards, in m/s."""
        tops = self._top, self._top / (self._separation / FLOAT(2))
        sent = (FLOAT(int(float(value) * 100)) * FLOAT(0.01) for value in (speed, turn))
        speed, turn = (min(max(value, -top), top) for value, top in zip(sent, tops, strict=True))
        for wheel, side in enumerate((FLOAT(-1), FLOAT(1))):
            goal = int(min(max((speed + side * turn * self._separation / FLOAT(2)) * UNITS_PER_METRE, -337), 337))
            if abs(goal) <= self.limit:
                self.goals[wheel] = goal
            else:
                self.rejected += 1
        return [goal / float(UNITS_PER_METRE) for goal in self.goals]
