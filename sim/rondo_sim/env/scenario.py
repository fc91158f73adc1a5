"""The part of a recipe that says what is simulated, with its task's defaults and checks."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import mujoco
from pydantic import ValidationInfo, field_validator, model_validator

from rondo_core.arena import Density, Wall
from rondo_core.errors import RondoError
from rondo_core.games.custom import CustomRules
from rondo_core.games.registry import DEFAULT_RULES
from rondo_core.importing import source_of, traced
from rondo_core.lidar import scan_signal
from rondo_core.readings import Signal
from rondo_core.rules import BLUE, RED
from rondo_core.settings import Settings, merged
from rondo_sim.config.consistency import check_bodies, check_dynamics
from rondo_sim.config.density import with_arena
from rondo_sim.config.world import MOST_ROBOTS, WorldConfig
from rondo_sim.robots.loading import Bodies, RobotChoice, is_robot, load_robot, recipe_defaults
from rondo_sim.sensors.sensed_world import custom_sensors
from rondo_sim.tasks.custom.loading import own_task, with_settings
from rondo_sim.tasks.custom.task import GameTask
from rondo_sim.tasks.football import football
from rondo_sim.tasks.registry import TASKS, task_of
from rondo_sim.tasks.soccer.task import Soccer
from rondo_sim.tasks.task import Task, require_opponents
from rondo_sim.world.builder import usual_embodiment


class Scenario(WorldConfig):
    """Defaults follow from the task, the robot and the size of the teams."""

    @property
    def task(self) -> type[Task]:
        return task_of(self.game)

    @property
    def has_arena(self) -> bool:
        return self.task.has_arena

    def build(self, spec: mujoco.MjSpec) -> None:
        moving = len(spec.joints), len(spec.actuators)
        with self.blamed():
            self.task.build(spec, self)
        if (len(spec.joints), len(spec.actuators)) != moving:
            raise RondoError(
                f"{self.game.name}: build added a joint or an actuator, which no robot could sense and no log would "
                "hold; list what moves in arena.objects"
            )

    def floor_plans(self, worlds: int, seed: int) -> list[tuple[Wall, ...]]:
        return self.task.floor_plans(self, worlds, seed)

    def blamed(self) -> AbstractContextManager[None]:
        return traced(self.game.name, source_of(self.task.build)[0]) if own_task(self.game) else nullcontext()

    @property
    def symmetric(self) -> bool:
        """Whether it makes no difference which side a player takes."""
        return self.task.sides_alike and self.robots(BLUE) == self.robots(RED) and not self.camera

    @property
    def custom_signals(self) -> tuple[Signal, ...]:
        """The readings of a lab's own sensors."""
        return tuple(kind.signal() for kind in custom_sensors(self))

    @property
    def sensor_signals(self) -> tuple[Signal, ...]:
        """The readings of all sensors that the recipe adds."""
        lidar = self.sensors.lidar
        return (*self.custom_signals, scan_signal(lidar.sectors)) if lidar else self.custom_signals

    @model_validator(mode="before")
    @classmethod
    def _defaults(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        game, written = values.get("game"), values.get("arena")
        name = game.get("name") if isinstance(game, dict) else getattr(game, "name", None)
        custom = isinstance(game, CustomRules) or (isinstance(game, dict) and "code" in game)
        # Whatever is wrong with the game or with these is reported when their own turn comes.
        task = TASKS.get(str(name), GameTask if custom else TASKS[DEFAULT_RULES.name])
        values = merged({"rewards": {}} | task.defaults, values)
        try:
            teams = [int(size) for size in values.get("teams", cls.model_fields["teams"].default)]
            choice, largest = RobotChoice.model_validate(values.get("robot", {})), max(teams)
            bodies = Bodies.model_validate(values.get("bodies", {}))
            density = None if values.get("density") is None else Density.model_validate(values["density"])
        except (TypeError, ValueError, OverflowError):
            return values
        if density and 0 <= min(teams) <= largest <= MOST_ROBOTS:
            values = with_arena(values, written, density, sum(teams))
        values = merged(recipe_defaults(choice), values)
        others = (RobotChoice(name=each) for each in bodies.blue + bodies.red if is_robot(each))
        radius = max(load_robot(each).radius for each in (choice, *others))
        if values.get("football") is True and issubclass(task, Soccer):
            values = merged(football(radius), values)
        return merged(task.sized(radius, largest), values)

    @field_validator("game", mode="before")
    @classmethod
    def _settings_of_a_custom_game(cls, values: Any) -> Any:
        return with_settings(values)

    @field_validator("rewards", mode="plain")
    @classmethod
    def _rewards_of_the_task(cls, values: Any, info: ValidationInfo) -> Settings:
        return task_of(info.data.get("game", DEFAULT_RULES)).Rewards.model_validate(values)

    @model_validator(mode="after")
    def _consistent(self) -> "Scenario":
        check_bodies(self)
        if (self.failures or self.density) and (not self.task.has_turnover or self.kit(BLUE)[0].legs):
            raise ValueError("failures and density are for Rondo's own games without legs; leave them out")
        if self.arena.objects and not self.task.takes_objects:
            raise ValueError(f"arena.objects are for a game of your own; leave them out of {self.game.name}")
        if self.terrain and not self.task.takes_terrain:
            raise ValueError(f"terrain is for walk; leave it out of {self.game.name}")
        if self.football and not issubclass(self.task, Soccer):
            raise ValueError(f"football is for soccer; leave it out of {self.game.name}")
        self.area  # noqa: B018 - The rules refuse an arena that they do not fit.
        self.task.check(self)
        if self.side == RED:
            require_opponents(self)
        usual_embodiment(self).check(self)
        check_dynamics(self)
        return self
