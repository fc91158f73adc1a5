"""One world that advances a physics step at a time, for robots that are driven from outside."""

from dataclasses import dataclass

import numpy as np
import torch

from rondo_core.errors import RondoError
from rondo_core.rules import RED
from rondo_sim.backends import Compute
from rondo_sim.environment import Environment
from rondo_sim.players.evader import ScriptedEvader
from rondo_sim.scenario import Scenario
from rondo_sim.sensors import SensorRig
from rondo_sim.simulation import Layout

LAYOUT_DRAWS = 512


@dataclass(frozen=True)
class Measurement:
    """What the sensors give after a physics step. Arrays are `[robot, ...]`, with blue first."""

    age: np.ndarray
    """Seconds since it was true."""
    received: np.ndarray
    position: np.ndarray
    heading: np.ndarray
    readings: dict[str, np.ndarray]
    """Those that a robot's own driver publishes."""


class LiveWorld:
    """An episode as in training, with its randomisation, sensors and evader. A referee judges it."""

    @torch.inference_mode()
    def __init__(
        self,
        scenario: Scenario,
        seed: int,
        starts: dict[int, tuple[float, float, float]],
        fixed: dict[int, complex],
    ) -> None:
        """`starts` pins robots at x, y and yaw, and `fixed` pins obstacles, each by its index."""
        self._env = env = Environment(scenario, 1, seed, Compute())
        self._simulation, self.timestep = env.simulation, env.robot.timestep
        if starts or fixed:
            env.simulation.reset(env.fresh, self._layout_around(starts, fixed))
            env.state = env.simulation.read()
        self.obstacles: np.ndarray = env.state.obstacles[0].numpy()
        self.commands = np.zeros((sum(scenario.teams), 2), np.float32)
        """Each robot's twist, which holds until it is changed."""
        self._evader, self._ticks = ScriptedEvader(env), 0
        self._rng, self._received = np.random.default_rng(seed), np.ones(len(self.commands), bool)
        # Dropouts last a control step, as in training, so they are drawn here and not at each measurement.
        sensors = scenario.sensors.model_copy(update={"dropout": 0.0})
        self._sensors = SensorRig(sensors, self.timestep, env.state, env.simulation.generator)
        self._sensors.measure(env.state, env.fresh[:, None])
        self._carry_on = ~env.fresh

    @torch.inference_mode()
    def step(self, playing: bool, captured: list[int]) -> Measurement:
        """Outside a match the evaders rest, and nothing is pushed about unless something moves."""
        env, reds = self._env, self._env.teams[RED]
        if self._ticks % env.robot.substeps == 0:
            self._received = self._rng.random(len(self.commands)) >= env.scenario.sensors.dropout
            env.alive[0, captured] = False
            self.commands[reds] = 0
            if playing:
                self.commands[reds] = (self._evader.act() * env.alive[:, reds, None])[0].numpy()
                env.fresh = self._carry_on
        self._ticks += 1
        if playing or self.commands.any() or env.state.velocity.abs().max() > 0.005:
            self._simulation.step(torch.from_numpy(self.commands)[None], substeps=1)
            if self._simulation.diverged().any():
                raise RondoError("the physics has diverged")
            env.state = self._simulation.read()
        self._sensors.measure(env.state, self._carry_on[:, None])
        tracks, odometry = self._sensors.tracks, env.robot.drive.twist(self._sensors.wheel_speeds)
        return Measurement(
            age=-tracks.stamp[0].numpy(),
            received=self._received,
            position=tracks.position[0].numpy(),
            heading=tracks.heading[0].numpy(),
            readings={"odometry": odometry[0].numpy()},
        )

    def _layout_around(self, starts: dict[int, tuple[float, float, float]], fixed: dict[int, complex]) -> Layout:
        """The first of many random layouts in which all that is not pinned keeps clear of all that is."""
        scenario, radius = self._env.scenario, self._env.robot.radius
        drawn = self._env.game.starts(LAYOUT_DRAWS)
        for robot, (x, y, yaw) in starts.items():
            drawn.position[:, robot] = torch.tensor(complex(x, y))
            drawn.heading[:, robot] = torch.tensor(1j * yaw).exp()
        for obstacle, place in fixed.items():
            drawn.obstacles[:, obstacle] = torch.tensor(place)
        robots, places = sum(scenario.teams), torch.cat([drawn.position, drawn.obstacles], 1)
        reach = max(radius, scenario.game.capture_radius / 2) + 0.02
        radii = torch.tensor([reach] * robots + [scenario.arena.obstacle_radius] * scenario.arena.obstacles)
        pinned = torch.zeros(len(radii), dtype=torch.bool)
        pinned[[*starts, *(robots + obstacle for obstacle in fixed)]] = True
        clash = (places[:, :, None] - places[:, None]).abs() < radii[:, None] + radii
        clear = ~(clash & pinned[:, None] & ~pinned).flatten(1).any(1)
        if not clear.any():
            raise RondoError("the roster's fixed obstacles and starts leave no room for the other bodies")
        first = clear.nonzero()[0]
        return drawn[first]
