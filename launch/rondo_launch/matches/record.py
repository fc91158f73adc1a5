"""A simulated match, and what to know of its log before the wait for it."""

import sys
from contextlib import nullcontext
from pathlib import Path

from rondo_core.atomic import replacing
from rondo_core.log.format import MAX_ARRAYED_POSES, MAX_TEAM, SWARM_ROBOTS
from rondo_launch import outputs
from rondo_launch.recipes.recipe import Recipe
from rondo_sim.backends import Compute
from rondo_sim.players.lineup import Side
from rondo_sim.robots.loading import load_robot
from rondo_sim.run.match import play
from rondo_sim.run.restart import Start


def record(
    recipe: Recipe,
    policy: Side,
    opponent: Side,
    seconds: float,
    seed: int,
    compute: Compute,
    path: Path,
    start: Start | None = None,
) -> list[str | None]:
    """Returns the winner of each episode."""
    outputs.check_outputs([(path, outputs.LOG)], recipe.files)
    if limit := beyond_replay(recipe, seconds):
        print(f"warning: {limit}", file=sys.stderr)
    # With no older log to keep, what has been played so far is worth having after a failure.
    with replacing(path) if path.exists() else nullcontext(path) as log:
        return [ending.winner for ending in play(recipe, policy, opponent, seconds, seed, compute, log, start)]


def beyond_replay(recipe: Recipe, seconds: float) -> str | None:
    """The limit of `rondo replay` that the log would pass. Other tools can still read it."""
    robots, rate = sum(recipe.teams), load_robot(recipe.robot).control_rate
    # Each step has a pose for each robot, and each episode one for each obstacle.
    longest = MAX_ARRAYED_POSES / (robots * rate + recipe.arena.obstacles / recipe.game.seconds)
    if max(recipe.teams) > MAX_TEAM:
        return f"`rondo replay` reads teams of at most {MAX_TEAM:,}"
    if robots > SWARM_ROBOTS and seconds > longest:
        return f"`rondo replay` reads about {longest:,.0f} s of a match this large"
    return None
