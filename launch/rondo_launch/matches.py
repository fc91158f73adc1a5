"""A simulated match, and what to know of its log before the wait for it."""

import sys
from pathlib import Path

from rondo_core.errors import RondoError
from rondo_core.log.format import MAX_ARRAYED_POSES, MAX_TEAM, SWARM_ROBOTS
from rondo_launch.recipe import Recipe
from rondo_sim.backends import Compute
from rondo_sim.match import play
from rondo_sim.players.lineup import Side
from rondo_sim.restart import Start
from rondo_sim.robot import load_robot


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
    if path.suffix.lower() != ".mcap":
        raise RondoError(f"{path}: a match log's name ends in .mcap; `rondo replay` makes videos from it")
    _warn_if_beyond_replay(recipe, seconds)
    return [ending.winner for ending in play(recipe, policy, opponent, seconds, seed, compute, path, start)]


def _warn_if_beyond_replay(recipe: Recipe, seconds: float) -> None:
    """Other tools can still read such a log."""
    robots, rate = sum(recipe.teams), load_robot(recipe.robot).control_rate
    # Each step has a pose for each robot, and each episode one for each obstacle.
    longest = MAX_ARRAYED_POSES / (robots * rate + recipe.arena.obstacles / recipe.game.seconds)
    if max(recipe.teams) > MAX_TEAM:
        print(f"warning: `rondo replay` reads teams of at most {MAX_TEAM:,}", file=sys.stderr)
    elif robots > SWARM_ROBOTS and seconds > longest:
        print(f"warning: `rondo replay` reads about {longest:,.0f} s of a match this large", file=sys.stderr)
