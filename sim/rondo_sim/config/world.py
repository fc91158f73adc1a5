"""The part of a recipe that says what is simulated."""

from contextlib import AbstractContextManager, nullcontext
from typing import Annotated, Any

import mujoco
from pydantic import (
    Field,
    SerializeAsAny,
    SerializerFunctionWrapHandler,
    model_serializer,
)

from rondo_core.arena import Arena, Density, PlayingArea, Wall
from rondo_core.games.registry import DEFAULT_RULES, Rules
from rondo_core.lidar import Lidar
from rondo_core.robot.spec import Robot
from rondo_core.rules import BLUE, RED, Team, by_shirt
from rondo_core.settings import Settings
from rondo_core.surroundings import Senses
from rondo_core.terrain import Terrain
from rondo_sim.config.camera import Vision
from rondo_sim.config.dynamics import Dynamics
from rondo_sim.config.imperfections import Randomisation, Sensors
from rondo_sim.config.rewards import LeggedCostWeights, RewardTerm
from rondo_sim.robots.loading import Bodies, RobotChoice, load_robot

MOST_ROBOTS = 10_000
"""In a team."""
TermName = Annotated[str, Field(pattern=r"^\w{1,64}$")]


class WorldConfig(Settings):
    """The defaults here are pursuit's. `Scenario` adds each task's own, and its checks."""

    game: Rules = DEFAULT_RULES
    teams: tuple[Annotated[int, Field(ge=1, le=MOST_ROBOTS)], Annotated[int, Field(ge=0, le=MOST_ROBOTS)]] = (3, 1)
    """Number of blue and of red robots. Soccer with no red is played into an empty goal."""
    team: Team = "blue"
    """The side that the recipe's policy plays."""
    opponent_speed: float = Field(1.5, gt=0, le=4)
    """Red's top speed and turn rate, as a multiple of the robot's own."""
    robot: RobotChoice = RobotChoice()
    bodies: Bodies = Bodies()
    arena: Arena = Arena()
    terrain: Terrain | None = Field(None, exclude_if=lambda terrain: not terrain)
    """Uneven ground in place of the floor."""
    football: bool = Field(False, exclude_if=lambda real: not real)
    """Whether soccer's ball is a real football that suits the robot's size, as in `kick`, unless keys say otherwise."""
    density: Density | None = None
    """If set, the arena's size and its number of obstacles follow from `teams`."""
    failures: float = Field(0.0, ge=0, le=1)
    """The share of blue's robots that stop, or land, early in each episode. In pursuit and tracking."""
    senses: Senses = Senses()
    sensors: Sensors = Sensors()
    camera: Vision | None = None
    """With this, the recipe's team plays from its cameras and its own motion alone."""
    randomisation: Randomisation = Randomisation()
    dynamics: Dynamics | None = None
    """What is known of the own team's robots and of the ball. Its ranges take the place of the recipe's."""
    opponent_dynamics: Dynamics | None = None
    """The same, for the other side's robots."""
    rewards: SerializeAsAny[Settings] = Settings()
    """The weights of the task's terms."""
    reward_terms: dict[TermName, RewardTerm] = Field(
        default_factory=dict, max_length=64, exclude_if=lambda terms: not terms
    )
    poise: LeggedCostWeights = LeggedCostWeights()

    @property
    def has_arena(self) -> bool:
        """Whether there are walls and motion capture."""
        return True

    @property
    def area(self) -> PlayingArea:
        return self.game.area(self.arena)

    def build(self, spec: mujoco.MjSpec) -> None:
        """Add to the model what the task needs."""

    def floor_plans(self, worlds: int, seed: int) -> list[tuple[Wall, ...]]:
        """The walls within each world's arena, or one tuple for them all."""
        return [self.arena.walls]

    def blamed(self) -> AbstractContextManager[None]:
        """Within this, an error is put down to a lab's task, if it has one."""
        return nullcontext()

    @property
    def side(self) -> int:
        """`team`, as an index."""
        return int(self.team == "red")

    def kit(self, team: int) -> list[Robot]:
        """A team's bodies by shirt, up to the last change. Red's are `opponent_speed` times as fast."""
        names = (self.bodies.blue, self.bodies.red)[team][: max(1, self.teams[team])] or (self.robot.name,)
        while names[-2:-1] == names[-1:]:
            names = names[:-1]
        choices = (self.choice(name) for name in names)
        return [load_robot(choice).faster(self.opponent_speed if team == RED else 1.0) for choice in choices]

    def robots(self, team: int) -> list[Robot]:
        kit = self.kit(team)
        return [by_shirt(kit, shirt) for shirt in range(self.teams[team])]

    @property
    def everyone(self) -> list[Robot]:
        return self.robots(BLUE) + self.robots(RED)

    @property
    def lidars(self) -> list[Lidar | None]:
        """Of `everyone`."""
        chosen = {"model": self.sensors.lidar.model} if self.sensors.lidar and self.sensors.lidar.model else {}
        return [robot.lidar and robot.lidar.model_copy(update=chosen) for robot in self.everyone]

    def known_ranges(self) -> list[dict[str, tuple[float, float]]]:
        """For each robot, those of its side's dynamics file, if that is for its body."""
        files = {self.side: self.dynamics, 1 - self.side: self.opponent_dynamics}
        return [
            file.ranges.given if (file := files[team]) and file.robot == robot.name else {}
            for team in (BLUE, RED)
            for robot in self.robots(team)
        ]

    def sensor_delays(self, of_joints: bool) -> list[tuple[float, float] | None]:
        """For each robot, the range that is known: on legs of its joints and IMU, on wheels of its pose and wheels."""
        applies = of_joints == bool(load_robot(self.robot).drive.stance)
        return [ranges.get("sensor_delay") if applies else None for ranges in self.known_ranges()]

    def choice(self, name: str) -> RobotChoice:
        return self.robot if name == self.robot.name else RobotChoice(name=name, planar=self.robot.planar)

    @model_serializer(mode="wrap")
    def _without_what_follows(self, serialise: SerializerFunctionWrapHandler) -> Any:
        """So that a stored recipe's arena still grows with `teams`."""
        values = serialise(self)
        for key in ("size", "obstacles") if self.density else ():
            values.get("arena", {}).pop(key, None)
        return values
