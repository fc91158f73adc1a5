"""Each kind of robot in a live world: how it takes its commands, and what its driver publishes at each physics step."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from rondo_sim.env.environment import Environment
from rondo_sim.robots.firmware import TOUCHDOWN, CrazyflieFirmware
from rondo_sim.sensors.measurements import Measurements
from rondo_sim.sensors.proprioception import GRAVITY, JointsAndImu
from rondo_sim.world.embodiments.flying import Flying
from rondo_sim.world.embodiments.legged import Legged

Commanders = Mapping[int, CrazyflieFirmware]


class LiveRobots:
    def __init__(self, env: Environment, rng: np.random.Generator, commanders: Commanders) -> None:
        self._env, self._rng, self._commanders = env, rng, commanders

    def step(self, commands: np.ndarray) -> None:
        """One physics step, with a command for each robot."""
        env = self._env
        env.simulation.step(torch.from_numpy(commands)[None] * ~env.broken[..., None], substeps=1)
        if env.task.lifts_robots:
            env.simulation.embodiment.lift(~(env.alive | env.broken))

    def readings(self, measured: Measurements) -> dict[str, np.ndarray]:
        return {}


class Humanoids(LiveRobots):
    """What robots on legs sense of themselves."""

    def __init__(self, env: Environment, rng: np.random.Generator, commanders: Commanders) -> None:
        super().__init__(env, rng, commanders)
        simulation, sensors = env.simulation, env.scenario.sensors
        assert env.state.posture is not None and isinstance(simulation.embodiment, Legged)
        # Training's noise is that of a control period's mean, so each of the IMU's samples gets more.
        more = math.sqrt(env.robot.substeps)
        noises = {key: more * getattr(sensors, key) for key in ("gyro_noise", "accelerometer_noise")}
        own = sensors.model_copy(update=noises), env.scenario.sensor_delays(of_joints=True), env.robot.timestep
        body = simulation.embodiment
        self._senses = JointsAndImu(
            *own, env.state.posture, body.zeros, simulation.generator, body.legs.joint_velocities
        )
        self._senses.measure(env.state.posture, env.fresh)
        self._under_way = ~env.fresh

    def readings(self, measured: Measurements) -> dict[str, np.ndarray]:
        assert self._env.state.posture is not None
        self._senses.measure(self._env.state.posture, self._under_way)
        return {name: values[0].numpy() for name, values in self._senses.readings.items()}


class Rovers(LiveRobots):
    """Robots on wheels. Their gyros and accelerometers follow from the differences of their poses."""

    def __init__(self, env: Environment, rng: np.random.Generator, commanders: Commanders) -> None:
        super().__init__(env, rng, commanders)
        self._robots = sum(env.scenario.teams)
        self._bias = env.scenario.sensors.gyro_bias * rng.uniform(-1, 1, (self._robots, 3))
        self._place, self._attitude = self._poses()
        self._velocity = np.zeros_like(self._place)

    def readings(self, measured: Measurements) -> dict[str, np.ndarray]:
        (place, attitude), sensors, timestep = self._poses(), self._env.scenario.sensors, self._env.robot.timestep
        velocity = (place - self._place) / timestep
        gyro = (self._attitude.inv() * attitude).as_rotvec() / timestep + self._bias
        force = attitude.apply((velocity - self._velocity) / timestep + (0, 0, GRAVITY), inverse=True)
        force = force.clip(-sensors.accelerometer_range, sensors.accelerometer_range)
        self._place, self._attitude, self._velocity = place, attitude, velocity
        return {
            "odometry": self._env.simulation.fleet.twists(measured.wheel_speeds)[0].numpy(),
            "gyro": self._rng.normal(gyro, sensors.gyro_noise),
            "accelerometer": self._rng.normal(force, sensors.accelerometer_noise),
        }

    def _poses(self) -> tuple[np.ndarray, Rotation]:
        poses = self._env.simulation.poses()[0, : self._robots].double().numpy()
        return poses[:, :3], Rotation.from_quat(poses[:, 3:], scalar_first=True)


class Drones(LiveRobots):
    """Those with a commander obey it. Scripted ones are in the air from the start, and land when they are captured."""

    def __init__(self, env: Environment, rng: np.random.Generator, commanders: Commanders) -> None:
        super().__init__(env, rng, commanders)
        assert isinstance(env.simulation.embodiment, Flying) and env.robot.flight
        self._chassis, self._flight = env.simulation.embodiment, env.robot.flight
        resting = torch.zeros_like(env.alive)
        resting[0, [robot for robot, commander in commanders.items() if not commander.powered]] = True
        self._chassis.ground(resting)
        env.state = env.simulation.read()

    def step(self, commands: np.ndarray) -> None:
        env, simulation = self._env, self._env.simulation
        assert env.state.height is not None
        height, alive = env.state.height[0, : len(commands)].numpy(), env.alive[0].numpy()
        level = simulation.fleet.each(lambda robot: robot.mover.feasible(torch.from_numpy(commands)[None]))[0].numpy()
        turned = (level[:, 0] + 1j * level[:, 1]) * env.state.heading[0, : len(commands)].numpy()
        turned = turned * alive
        climb = np.where(alive, self._flight.hold(height), -self._flight.climb_speed)
        velocity, powered = np.stack([turned.real, turned.imag, climb], -1), alive | (height > TOUCHDOWN)
        for robot, commander in self._commanders.items():
            wanted = commander.step(float(height[robot]), env.robot.timestep)
            if not env.broken[0, robot]:
                velocity[robot], powered[robot] = wanted, commander.powered
        simulation.push(1, torch.from_numpy(powered)[None])
        self._chassis.fly(torch.from_numpy(velocity).float()[None], torch.from_numpy(powered)[None], 1)


LIVE_ROBOTS: dict[str, type[LiveRobots]] = dict.fromkeys(("wheeled", "omni", "planar", "vehicle"), Rovers) | {
    "legged": Humanoids,
    "flying": Drones,
}
"""By `Robot.embodiment`."""
