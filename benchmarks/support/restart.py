"""Evaluating from starts other than a game's own."""

from collections.abc import Callable

import torch

from rondo_sim.env.environment import Environment
from rondo_sim.world.state import Layout


def begin_again(env: Environment, starts: Callable[[int], Layout]) -> None:
    """Run every world out of time, so that its next episode begins from `starts`."""
    env.starts, env.steps = starts, env.steps + env.max_steps
    for _ in range(2):
        env.step(*(torch.zeros(env.worlds, size, len(env.robot.drive.command.columns)) for size in env.scenario.teams))


def scatter(env: Environment) -> None:
    """Begin again, with the robot and the ball anywhere on the pitch."""
    begin_again(env, env.task.scatter)
