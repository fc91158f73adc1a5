"""The watchdog's part of a platform."""

import numpy as np


class Failsafe:
    """It brings a robot to rest whose policy node has fallen silent, where `Platform.stop` alone does not."""

    @property
    def committed(self) -> bool:
        """Whether it has begun what the policy node must not interrupt."""
        return False

    def hear_pulse(self, in_control: bool, steady: float) -> None:
        """Of the policy node that speaks for the robot."""

    def hear_command(self, command: np.ndarray, watchdog: str | None = None) -> None:
        """One that was sent to the robot, by a policy node or by the `watchdog` of that name."""

    def hear_operator(self, commanded: bool) -> None:
        """Before each tick while an operator has the robot, who may have `commanded` it since the last."""

    def tick(self, steady: float) -> None:
        """Take the next step, if one is due."""

    def pending(self, waited: float, connected: bool, operator: bool) -> bool:
        """Whether a watchdog that has wanted to end for `waited` seconds must stay."""
        return False
