"""A robot's driver, as a platform reaches it."""

from typing import Protocol

import numpy as np


class Driver(Protocol):
    @property
    def listening(self) -> bool:
        """Whether anything takes its commands."""

    def send(self, command: np.ndarray) -> None:
        """As the profile's `command` maps it. An empty one is not sent."""

    def call(self, service: str) -> None:
        """One of the profile's `flight`, without waiting."""

    def answered(self) -> bool:
        """Whether the last call has been."""
