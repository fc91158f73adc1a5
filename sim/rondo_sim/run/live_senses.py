"""What a live world's robots and its motion capture sense beyond the readings of training, at every physics step."""

import math
from collections import deque

import numpy as np
from scipy.spatial.transform import Rotation

from rondo_sim.env.environment import Environment
from rondo_sim.sensors.proprioception import GRAVITY, JointsAndImu
from rondo_sim.world.embodiments.legged import Legged


class Humanoids:
    """What robots on legs sense of themselves."""

    def __init__(self, env: Environment) -> None:
        self._env, simulation, sensors = env, env.simulation, env.scenario.sensors
        assert env.state.posture is not None and isinstance(simulation.embodiment, Legged)
        # Training's noise is that of a control period's mean, so each of the IMU's samples gets more.
        more = math.sqrt(env.robot.substeps)
        noises = {key: more * getattr(sensors, key) for key in ("gyro_noise", "accelerometer_noise")}
        own = sensors.model_copy(update=noises), env.scenario.sensor_delays(of_joints=True), env.robot.timestep
        self._senses = JointsAndImu(*own, env.state.posture, simulation.embodiment.zeros, simulation.generator)
        self._senses.measure(env.state.posture, env.fresh)
        self._under_way = ~env.fresh

    def readings(self) -> dict[str, np.ndarray]:
        assert self._env.state.posture is not None
        self._senses.measure(self._env.state.posture, self._under_way)
        return {name: values[0].numpy() for name, values in self._senses.readings.items()}


class Imus:
    """The gyro and the accelerometer of each robot on wheels, from the differences of its poses."""

    def __init__(self, env: Environment, rng: np.random.Generator) -> None:
        self._env, self._rng, self._robots = env, rng, sum(env.scenario.teams)
        self._bias = env.scenario.sensors.gyro_bias * rng.uniform(-1, 1, (self._robots, 3))
        self._place, self._attitude = self._poses()
        self._velocity = np.zeros_like(self._place)

    def readings(self) -> dict[str, np.ndarray]:
        (place, attitude), sensors, timestep = self._poses(), self._env.scenario.sensors, self._env.robot.timestep
        velocity = (place - self._place) / timestep
        gyro = (self._attitude.inv() * attitude).as_rotvec() / timestep + self._bias
        force = attitude.apply((velocity - self._velocity) / timestep + (0, 0, GRAVITY), inverse=True)
        force = force.clip(-sensors.accelerometer_range, sensors.accelerometer_range)
        self._place, self._attitude, self._velocity = place, attitude, velocity
        return {
            "gyro": self._rng.normal(gyro, sensors.gyro_noise),
            "accelerometer": self._rng.normal(force, sensors.accelerometer_noise),
        }

    def _poses(self) -> tuple[np.ndarray, Rotation]:
        poses = self._env.simulation.poses()[0, : self._robots].double().numpy()
        return poses[:, :3], Rotation.from_quat(poses[:, 3:], scalar_first=True)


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
