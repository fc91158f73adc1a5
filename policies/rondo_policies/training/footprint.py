"""Refusal of a rollout that cannot fit. Linux would grant the memory, and kill the process when it is used."""

import os

import psutil

from rondo_core.errors import RondoError
from rondo_policies.config.settings import Training
from rondo_policies.envs.team_env import TeamEnv

FLOAT = 4
GRU_VALUES = 8
"""What a step of the memory keeps for its gradient, in units of its width."""


def require_room(env: TeamEnv, settings: Training) -> None:
    """The estimate is a lower bound. A GPU raises an error by itself."""
    if env.device.type != "cpu":
        return
    network, sides = settings.network, 1 if settings.league.sides == "one" else 2
    seen = env.get_observations().bytes()
    students = settings.student_squads(env.squads) * env.team_size
    activations = FLOAT * (2 * sum(network.hidden) * env.num_envs + GRU_VALUES * network.memory * students)
    minibatch = (seen + activations) / settings.minibatches / len(set(settings.roles))
    needed = settings.steps * (sides * seen + minibatch) * int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    if needed > (total := psutil.virtual_memory().total):
        raise RondoError(
            f"a rollout and its update need at least {needed / 1e9:,.1f} GB, and this machine has {total / 1e9:,.1f}; "
            f"lower training.worlds ({settings.worlds:,}) or training.steps ({settings.steps:,})"
        )
