"""Heights and orientations, as motion capture gives them in a live world."""

import math
from collections import deque

import numpy as np

from rondo_sim.env.environment import Environment


class Attitudes:
    """What motion capture gives beside a place on the floor, with as much noise as that has."""

    def __init__(self, env: Environment, rng: np.random.Generator) -> None:
        self._env, self._rng = env, rng
        known = [ends[1] for ends in env.scenario.sensor_delays(of_joints=False) if ends]
        latest = max([env.scenario.sensors.delay[1], *known])
        self._history: deque[np.ndarray] = deque(maxlen=math.ceil(latest / env.robot.timestep) + 2)

    def measure(self, ages: np.ndarray) -> np.ndarray:
        """`[body, 5]`: the height and the quaternion w, x, y, z, as they were that many seconds ago."""
        env, history, sensors = self._env, self._history, self._env.scenario.sensors
        history.appendleft(env.simulation.poses()[0, : len(ages), 2:].numpy())
        steps = (ages / env.robot.timestep).clip(0, len(history) - 1)
        newer, older = (
            np.array([history[back][body] for body, back in enumerate(whole(steps).astype(int))])
            for whole in (np.floor, np.ceil)
        )
        older[:, 1:] *= np.where((newer[:, 1:] * older[:, 1:]).sum(1, keepdims=True) < 0, -1, 1)
        attitudes = newer + (older - newer) * (steps % 1)[:, None]
        attitudes = self._rng.normal(attitudes, [sensors.position_noise, *[sensors.heading_noise / 2] * 4])
        attitudes[:, 1:] /= np.linalg.norm(attitudes[:, 1:], axis=1, keepdims=True)
        return attitudes
