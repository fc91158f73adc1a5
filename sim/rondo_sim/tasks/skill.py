"""What the games of one robot alone share."""

import math
from typing import Any, ClassVar

import torch

from rondo_core.rules import BLUE, RED
from rondo_sim.common.arrays import uniform
from rondo_sim.config.world import WorldConfig
from rondo_sim.tasks.task import Task
from rondo_sim.world.embodiments.legged import Legged
from rondo_sim.world.state import Layout


class Skill(Task):
    """A task for one robot on legs, which reads only its own body. It begins amid an open floor, facing anywhere."""

    defaults: ClassVar[dict[str, Any]] = {
        "teams": (1, 0),
        "opponent_speed": 1.0,
        "arena": {"size": (1000, 1000), "obstacles": 0},
    }
    has_arena = False
    only_tells_blue = True

    @classmethod
    def check(cls, config: WorldConfig) -> None:
        skill, robot = config.game.name, config.kit(BLUE)[0]
        if not robot.legs:
            raise ValueError(
                f"{skill} is for a robot on legs, and {robot.name} has none; set robot.name to op3, t1 or go2"
            )
        if config.camera:
            raise ValueError(f"{skill} has nothing to look at; leave camera out")
        if config.teams != (1, 0) or config.side == RED or config.arena.obstacles:
            raise ValueError(f"{skill} is for one robot on an open floor; leave teams, team and arena out")

    @property
    def body(self) -> Legged:
        embodiment = self.world.simulation.embodiment
        assert isinstance(embodiment, Legged)
        return embodiment

    def reset(self, worlds: int) -> Layout:
        heading = torch.exp(2j * math.pi * uniform(self.world.generator, worlds, 1))
        return Layout(0 * heading, heading, obstacles=heading[:, :0], velocity=0 * heading)


def require_two_legs(config: WorldConfig) -> None:
    robot = config.kit(BLUE)[0]
    if robot.legs and len(robot.legs.feet) != 2:
        raise ValueError(
            f"{config.game.name} needs two legs, and {robot.name} has the feet {', '.join(robot.legs.feet)}; "
            "if some are hands, name the others in its spec's drive.feet"
        )
