"""The interface of a kind of robot."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import mujoco
import numpy as np
import torch
from torch import Tensor

from rondo_core.robot.spec import Robot
from rondo_core.rules import robot_names
from rondo_sim.backends import Backend
from rondo_sim.config.world import WorldConfig
from rondo_sim.robots.fleet import Fleet
from rondo_sim.robots.models.drivable import simulated
from rondo_sim.robots.plant import Fields
from rondo_sim.world.embodiments.harness import Harness
from rondo_sim.world.scene import JERSEY, JERSEY_COLOURS, SceneModel
from rondo_sim.world.state import Layout, Moment, State

LIFT = 5.0
"""A robot that is out of the game waits this high above it, in metres."""
Draws = Mapping[str, np.ndarray]


class Embodiment(ABC):
    """How robots of one kind are built, randomised, commanded and read. One serves all the robots of a simulation.

    Masks are `[world, robot]`, and commands `[world, robot, column]`.
    """

    own_sensor: ClassVar[str]
    """What its robots sense of their own bodies: a name in `OWN_SENSORS`."""
    bodies_each: ClassVar[int] = 3
    bytes_each: ClassVar[int] = 400_000
    """About how many bodies a robot has that can collide, and how much of MuJoCo's working memory it takes."""
    stays_level: ClassVar[bool] = True
    """Whether a place and a heading are all of a robot's pose."""
    fallen_share = 0.0
    """Of robots, that begin an episode on the floor, if they are of a kind that can get up."""
    crouched_share = 0.0
    """And that begin crouched, in place of that or of standing."""
    arched_share = 0.0
    """Of those, that lean far back."""
    velocities: Tensor
    """`[body, 2]`: where x and y are in qvel."""

    @classmethod
    def check(cls, config: WorldConfig) -> None:
        """Raise a ValueError for a recipe that such robots cannot be simulated in."""

    @classmethod
    def joints(cls, robot: Robot) -> tuple[str, ...]:
        """Those of a robot that `SceneModel` should find."""
        return robot.drive.names

    @classmethod
    def streamline(cls, spec: mujoco.MjSpec) -> None:
        """Spare MuJoCo on a CPU the work that these robots do not need. They move just the same."""

    @classmethod
    def obstacle_height(cls, robot: Robot) -> float:
        """In metres. It must not pass over one."""
        return 0.3

    @classmethod
    def attach(cls, spec: mujoco.MjSpec, config: WorldConfig) -> None:
        """Add every robot to the model, under its name."""
        robots, blues = config.everyone, config.teams[0]
        templates = {kind: simulated(kind) for kind in set(robots)}
        known = [ranges.get("command_delay") for ranges in config.known_ranges()]
        longest = max(ends[1] for ends in filter(None, [config.randomisation.command_delay, *known]))
        for index, name in enumerate(robot_names(config.teams)):
            body = templates[robots[index]].copy()
            body.option = spec.option
            for sensor in body.sensors:  # Only those that a task asks for are worked out.
                body.delete(sensor)
            if jersey := body.geom(JERSEY):
                jersey.rgba = JERSEY_COLOURS[index >= blues]
            for actuator in cls._commanded(body):
                if index >= blues:
                    actuator.ctrlrange *= cls._motor_range(config.opponent_speed)
                actuator.nsample, actuator.delay = int(longest / spec.option.timestep) + 2, longest
                if known[index]:  # Or a delay that was measured would be rounded up to a whole physics step.
                    actuator.interp = 1
            spec.attach(body, prefix=f"{name}/", frame=spec.worldbody.add_frame())

    @classmethod
    @abstractmethod
    def randomise(cls, scene: SceneModel, config: WorldConfig, fields: Fields, rng: np.random.Generator) -> Draws:
        """Add its own variation to the model's `fields`. Returns what it has drawn that is no field."""

    def __init__(
        self, scene: SceneModel, config: WorldConfig, backend: Backend, drawn: Draws, generator: torch.Generator
    ) -> None:
        self.scene, self.backend, self.generator = scene, backend, generator
        self.fleet = Fleet(scene.robots, generator.device)

    @abstractmethod
    def apply(self, commands: Tensor, working: Tensor | None, substeps: int) -> None:
        """Pass the commands through the robots' drivers, and step the physics. A drone that is not `working` lands."""

    @abstractmethod
    def place(self, qpos: Tensor, qvel: Tensor, layout: Layout) -> Any:
        """Write every robot into these arrays of the model's defaults. What it returns is given to `reset`."""

    def reset(self, robots: Tensor, placed: Any) -> None:
        """The robots of a mask `[world, robot or 1]` have just been put in place."""

    @abstractmethod
    def resume(self, moment: Moment, floor: np.ndarray) -> None:
        """Put the first world's robots, just reset, in mid-motion. `floor` is its height under each body."""

    @abstractmethod
    def lift(self, robots: Tensor) -> None:
        """Hold the masked robots above everything, for one step."""

    @abstractmethod
    def poses(self) -> Tensor:
        """`[world, body, 7]`, as MuJoCo writes a pose."""

    @abstractmethod
    def read(self, obstacles: Tensor) -> State: ...

    def harness(self) -> Harness | None:
        """Put one on every robot, if they are of a kind that can get up."""
        return None

    def at_rest(self, state: State) -> Tensor | float:
        """The commands that keep robots as they are."""
        return 0.0

    def costs(self, state: State, commands: Tensor, fresh: Tensor) -> dict[str, Tensor]:
        """Weighted reward terms `[world, robot]` for the last step, which hold in any task."""
        return {}

    def in_the_way(self, state: State, broken: Tensor) -> Tensor:
        """Which of the `broken` robots the others can still run into."""
        return broken

    def turn_rates(self, state: State) -> Tensor:
        """`[world, robot]`, in rad/s."""
        return self.fleet.twists(state.wheel_speeds)[..., 1]

    @classmethod
    def _commanded(cls, robot: mujoco.MjSpec) -> list[mujoco.MjsActuator]:
        """The actuators that commands reach directly, and so late."""
        return robot.actuators

    @classmethod
    def _motor_range(cls, speed: float) -> float:
        """The factor on those actuators' ranges, for a robot that is `speed` times as fast."""
        return speed
