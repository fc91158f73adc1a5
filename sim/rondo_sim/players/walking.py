"""A player of twists on legs: it steers the robot's walker, and its riser takes over after a fall."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor

from rondo_assets import shipped_policies
from rondo_core.errors import RondoError
from rondo_core.policy_file import PolicyFile
from rondo_core.readings import TWIST, Readings
from rondo_sim.env.environment import Environment
from rondo_sim.players.exported import BatchedPolicy
from rondo_sim.tasks.task import Player

STEADY_SECONDS = 0.3
"""It walks on once it has stood for this long."""


class Skill(Protocol):
    def act_on(self, sensed: Readings) -> Tensor: ...


SkillLoader = Callable[[Path, Environment, int], Skill]
"""Takes a policy file's path and the team."""


def exported_skill(path: Path, env: Environment, team: int) -> Skill:
    return BatchedPolicy(env, team, PolicyFile(path))


class Walking:
    def __init__(self, env: Environment, team: int, steering: Player, skill: SkillLoader = exported_skill) -> None:
        legs = env.robot.legs
        assert legs is not None
        if not all(skills := (legs.walker, legs.riser)):
            raise RondoError(
                f"{env.robot.spec}: a scripted player needs drive.walker and drive.riser; train them first"
            )
        self._env, self._team, self._steering = env, team, steering
        self._walker, self._riser = (skill(shipped_policies().get(name, Path(name)), env, team) for name in skills)
        self._wait = torch.zeros(env.worlds, env.scenario.teams[team], 1, device=env.device)

    def act(self) -> Tensor:
        env, posture = self._env, self._env.state.posture
        assert posture is not None
        fallen, standing = (mask[:, env.teams[self._team], None] for mask in (posture.fallen, posture.standing))
        wait = self._wait * ~env.fresh[:, None, None]
        self._wait = torch.where(fallen | ((wait > 0) & ~standing), STEADY_SECONDS, (wait - env.period).clamp(min=0))
        # Both always run, so that each knows which way is up when its turn comes.
        readings = env.own_readings(self._team) | {TWIST.name: self._steering.act() * (self._wait == 0)}
        return torch.where(self._wait > 0, self._riser.act_on(readings), self._walker.act_on(readings))
