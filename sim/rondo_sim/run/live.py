"""One world that advances a physics step at a time, for robots that are driven from outside."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from rondo_core.camera import IMAGE, Camera
from rondo_core.errors import RondoError
from rondo_core.log.scenery import SceneryRecord
from rondo_core.rules import BLUE, RED
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.env.scenario import Scenario
from rondo_sim.players.lineup import Coded, field
from rondo_sim.robots.firmware import CrazyflieFirmware
from rondo_sim.run.attitudes import Attitudes
from rondo_sim.run.live_motors import Command, LiveMotors
from rondo_sim.run.live_odometry import LiveOdometry
from rondo_sim.run.live_robots import LIVE_ROBOTS
from rondo_sim.sensors.camera.record import record
from rondo_sim.sensors.lidar.lidars import Revolution, SimulatedLidars
from rondo_sim.sensors.measurements import Measurements
from rondo_sim.tasks.task import Verdict
from rondo_sim.world.state import Layout

LAYOUT_DRAWS = 512
LEAST_GRAIN = 0.02
"""The share of a frame's values whose lowest bit flips. With no noise at all, a still camera would pass for frozen."""


@dataclass(frozen=True)
class Measurement:
    """What the sensors give after a physics step. Arrays are `[body, ...]`: blue, red, then any ball."""

    age: np.ndarray
    """Seconds since it was true."""
    received: np.ndarray
    position: np.ndarray
    heading: np.ndarray
    attitudes: np.ndarray
    """`[body, 5]`: the height and the quaternion w, x, y, z, as old as `position`."""
    readings: dict[str, np.ndarray]
    """Those that a robot's own driver publishes."""
    frames: dict[int, np.ndarray]
    """By robot, for the team that has cameras. Empty but for the last step of each control period."""
    scans: dict[int, Revolution]
    """By robot: those that have ended since the last control period. Likewise."""
    odometry: np.ndarray | None = None
    """In a game without motion capture, `[robot, 3]`: x, y and yaw where each robot's driver takes it to be."""

    @property
    def poses(self) -> np.ndarray:
        """`[body, 7]`: x, y, z and the quaternion."""
        return np.column_stack([self.position.real, self.position.imag, self.attitudes])


class _Stage(Environment):
    """An environment whose physics someone else steps, and which is there for scripted players to read."""

    def observe(self, commands: Tensor, moved: Tensor) -> None:
        """Once a control period. The mask `moved` `[world, body]` is of bodies just put in place."""
        self.commands = commands
        self.measure(self.fresh[:, None] | moved)

    def follow_the_game(self, told: Sequence[float]) -> None:
        """Once a control period, for a lab's game: its memory is what the referee has `told`, or its own."""
        if told:
            self.memory = self.memory.new_tensor([told])
        else:
            self.task.step_unjudged()
        for sensor in self.custom_sensors:
            sensor.update(self.fresh[:, None])

    def call_roll(self) -> None:
        """Once a control period of a match, for the robots that the recipe has fail."""
        self.steps = self.steps + 1
        if self._turnover:
            self._turnover.update(torch.zeros_like(self.fresh), self.steps, False)
            self.broken = self._turnover.broken
            self.alive = self.alive & ~self.broken

    def _judge(self, placed: Tensor) -> Verdict:
        """That is for a referee, so a lab's own game needs no code here."""
        return Verdict(torch.zeros_like(self.steps))


class LiveWorld:
    """An episode as in training, with its randomisation, sensors and scripted players. A referee judges it."""

    @torch.inference_mode()
    def __init__(
        self,
        scenario: Scenario,
        seed: int,
        starts: dict[int, tuple[float, float, float]],
        fixed: dict[int, complex],
        scripted: Sequence[int],
        commanders: Mapping[int, CrazyflieFirmware] | None = None,
        players: Sequence[Coded] = ("scripted", "scripted"),
        other_camera: Camera | None = None,
    ) -> None:
        """`starts` pins robots at x, y and yaw, `fixed` pins obstacles, and `players` drive the `scripted` robots.

        Drones are flown by their `commanders`, and begin on the floor unless their motors are running.
        Each names them by index. With `other_camera`, the side that is not the recipe's is filmed too.
        """
        self._env = env = _Stage(scenario, 1, seed, Compute(), rewarded=False)
        self._simulation, self.timestep = env.simulation, env.robot.timestep
        self._cameras = {scenario.side: None} | ({1 - scenario.side: other_camera} if other_camera else {})
        if starts or fixed:
            env.simulation.reset(env.fresh, self._layout_around(starts, fixed))
            env.state = env.simulation.read()
            env.follow_cameras(env.fresh)  # Or late frames would show the layout that was replaced.
        self._rng = np.random.default_rng(seed)
        self._robots = LIVE_ROBOTS[env.robot.embodiment](env, self._rng, commanders or {})
        self.obstacles: np.ndarray = env.state.obstacles[0].numpy()
        self.commands = (env.simulation.embodiment.at_rest(env.state) + torch.zeros_like(env.commands))[0].numpy()
        """Each robot's twist or joint targets, which hold until they are changed."""
        self._motors: dict[int, LiveMotors] = {}
        self._scripted, self._ticks = list(scripted), 0
        sides = {RED if robot >= scenario.teams[BLUE] else BLUE for robot in scripted}
        self._players = [field(players[team] if team in sides else "none", env, team) for team in (BLUE, RED)]
        self._moved = torch.zeros_like(env.state.position, dtype=torch.bool)
        """Put in place since the scripted players last looked."""
        self._just_put = self._moved.clone()
        """Put in place since the last measurement."""
        self._received = np.ones(self._moved.shape[1], bool)
        # Dropouts last a control step, as in training, so they are drawn here and not at each measurement.
        sensors = scenario.sensors.model_copy(update={"dropout": 0.0})
        delays = scenario.sensor_delays(of_joints=False)
        self._sensors = Measurements(sensors, delays, self.timestep, env.state, env.simulation.generator)
        self._sensors.measure(env.state, env.fresh[:, None])
        self._carry_on = ~env.fresh
        self._attitudes = Attitudes(env, self._rng)
        self._odometry = LiveOdometry(env, self.timestep) if env.odometry else None
        self._lidars = SimulatedLidars(env) if any(scenario.lidars) else None
        self._unscanned = torch.ones_like(self._moved)
        """Put in place since the lidars last turned."""
        self._scans_sent: dict[int, int] = {}

    @torch.inference_mode()
    def step(self, playing: bool, captured: list[int], told: Sequence[float] = ()) -> Measurement:
        """Outside a match the scripted robots rest, and nothing is pushed about unless something rolls.

        `told` is the referee's memory of a game that draws random numbers.
        """
        env, scripted = self._env, self._scripted
        if self._ticks % env.robot.substeps == 0:
            self._received = self._rng.random(len(self._received)) >= env.scenario.sensors.dropout
            env.alive[0, captured] = False
            if playing:
                env.call_roll()
            if playing or env.custom_sensors:
                env.follow_the_game(told)
            if playing and scripted:
                env.observe(torch.tensor(self.commands)[None], self._moved)
                commands = torch.cat([player.act() for player in self._players], 1) * env.alive[..., None]
                self.commands[scripted] = commands[0, scripted].numpy()
            elif env.robot.drive.takes_twists:
                self.commands[scripted] = 0
            if playing:
                env.fresh, env.newcomers, self._moved[:] = self._carry_on, torch.zeros_like(env.alive), False
        self._ticks += 1
        restless = not self._simulation.embodiment.stays_level
        if restless:  # Nothing keeps their balance, or their place in the air, between matches.
            self._simulation.push_speed = env.scenario.randomisation.push_speed if playing else 0.0
        if playing or restless or self.commands.any() or env.state.velocity.abs().max() > 0.005:
            self._robots.step(self.commands)
            for motors in self._motors.values():
                motors.steady()
            if self._simulation.diverged().any():
                raise RondoError("the physics has diverged")
            env.state = self._simulation.read()
        self._sensors.measure(env.state, self._just_put)
        self._just_put[:] = False
        tracks = self._sensors.tracks
        age = -tracks.stamp[0].numpy()
        readings = self._robots.readings(self._sensors)
        for sensor in env.custom_sensors:
            both = [sensor.read(team, noisy=True) for team in (BLUE, RED)]
            readings |= {name: torch.cat([each[name][0] for each in both]).numpy() for name in both[0]}
        return Measurement(
            age=age,
            received=self._received,
            position=tracks.position[0].numpy().copy(),
            heading=tracks.heading[0].numpy().copy(),
            attitudes=self._attitudes.measure(age),
            readings=readings,
            frames=self._film() if self._ticks % env.robot.substeps == 0 else {},
            scans=self._scan() if self._ticks % env.robot.substeps == 0 else {},
            odometry=self._odometry.measure(env.state, age) if self._odometry else None,
        )

    def scenery(self) -> SceneryRecord:
        """How it looks to its cameras."""
        return record(self._env.rig(self._env.scenario.side).scenery, 0)

    def drive_motors(self, robot: int, command: Command | None) -> None:
        """For a robot whose commands carry gains, before each step. None stands for its own controller."""
        if robot not in self._motors:
            self._motors[robot] = LiveMotors(self._simulation, robot, self.commands[robot])
        self.commands[robot] = self._motors[robot].follow(command)

    @torch.inference_mode()
    def put_equipment(self, spot: complex, velocity: complex = 0j) -> None:
        """Set down what the game is played with, as a person would: at rest for a restart, or rolling."""
        env, name = self._env, self._env.scenario.area.equipment[0].name
        self._simulation.put_object(name, ~self._carry_on, torch.tensor([spot]), torch.tensor([velocity]))
        env.state, body = self._simulation.read(), self._simulation.scene.bodies.index(name)
        self._moved[0, body] = self._just_put[0, body] = self._unscanned[0, body] = True

    def _film(self) -> dict[int, np.ndarray]:
        env = self._env
        if not env.cameras:
            return {}
        env.follow_cameras(self._carry_on)
        filmed: dict[int, np.ndarray] = {}
        for team, camera in self._cameras.items():
            frames = env.seen(team, camera)[IMAGE][0].numpy()
            frames ^= self._rng.random(frames.shape) < LEAST_GRAIN
            filmed |= enumerate(frames, env.teams[team].start)
        return filmed

    def _scan(self) -> dict[int, Revolution]:
        if not self._lidars:
            return {}
        self._lidars.update(self._unscanned)
        self._unscanned[:] = False
        driven = (robot for robot in range(len(self.commands)) if robot not in self._scripted)
        latest = {robot: each for robot in driven if (each := self._lidars.revolution(robot))}
        new = {robot: each for robot, each in latest.items() if self._scans_sent.get(robot) != each.number}
        self._scans_sent = {robot: each.number for robot, each in latest.items()}
        return new

    def _layout_around(self, starts: dict[int, tuple[float, float, float]], fixed: dict[int, complex]) -> Layout:
        """The first of many random layouts in which all that is not pinned keeps clear of all that is."""
        scenario, radius = self._env.scenario, self._simulation.fleet.largest
        drawn = self._env.task.reset(LAYOUT_DRAWS)
        for robot, (x, y, yaw) in starts.items():
            drawn.position[:, robot] = torch.tensor(complex(x, y))
            drawn.heading[:, robot] = torch.tensor(1j * yaw).exp()
        for obstacle, place in fixed.items():
            drawn.obstacles[:, obstacle] = torch.tensor(place)
        robots, places = sum(scenario.teams), torch.cat([drawn.position, drawn.obstacles], 1)
        others = [each.reach for each in scenario.area.movables]
        others += [scenario.arena.obstacle_radius] * scenario.arena.obstacles
        radius = max(radius, scenario.task.clearance(scenario) / 2)
        radii = torch.tensor([radius + 0.02] * robots + others)
        pinned = torch.zeros(len(radii), dtype=torch.bool)
        pinned[[*starts, *(drawn.position.shape[1] + obstacle for obstacle in fixed)]] = True
        clash = (places[:, :, None] - places[:, None]).abs() < radii[:, None] + radii
        clear = ~(clash & pinned[:, None] & ~pinned).flatten(1).any(1)
        if not clear.any():
            raise RondoError("the roster's fixed obstacles and starts leave no room for the other bodies")
        first = clear.nonzero()[0]
        return drawn[first]
