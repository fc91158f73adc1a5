"""The drifting poses that the drivers of a live world's robots publish."""

import math
from collections import deque

import numpy as np
import torch

from rondo_sim.sensors.odometry import Odometry
from rondo_sim.world.state import State
from rondo_sim.world.world import World


class LiveOdometry:
    def __init__(self, world: World, timestep: float) -> None:
        self._odometry, self._timestep = Odometry(world, timestep), timestep
        self._placed = torch.ones_like(world.alive)
        self._history: deque[np.ndarray] = deque(maxlen=math.ceil(world.scenario.senses.timeout / timestep))
        """Newest first."""

    def measure(self, state: State, ages: np.ndarray) -> np.ndarray:
        """After each physics step: x, y and yaw `[robot, 3]`, as they were so many seconds ago."""
        self._odometry.update(state, self._placed)
        self._placed = torch.zeros_like(self._placed)
        position, heading = self._odometry.poses.position[0].numpy(), self._odometry.poses.heading[0].numpy()
        self._history.appendleft(np.column_stack([position.real, position.imag, np.angle(heading)]).astype(float))
        steps = np.rint(ages[: len(position)] / self._timestep).astype(int).clip(0, len(self._history) - 1)
        return np.array([self._history[step][robot] for robot, step in enumerate(steps)])
