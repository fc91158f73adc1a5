import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from rondo_core.errors import RondoError
from rondo_launch.commands import options

if TYPE_CHECKING:
    from rondo_launch.recipe import Recipe

HELP = "play a match in simulation, and log it"
SECONDS = 60


def add_arguments(parser: ArgumentParser) -> None:
    options.add_recipe(parser)
    options.add_sides(parser)
    parser.add_argument(
        "--seconds",
        type=options.between(float, 0.1, 1_000_000),
        default=SECONDS,
        metavar="S",
        help=f"simulated time, over as many episodes as fit (default: {SECONDS})",
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="the .mcap log to write (default: a new match.mcap)"
    )


def run(args: Namespace) -> int:
    from rondo_launch.recipe import load_recipe

    path = args.output or _unused_name()
    if path.suffix.lower() != ".mcap":
        raise RondoError(f"-o {path}: a match log's name ends in .mcap; `rondo replay` makes videos from it")
    recipe = load_recipe(args.recipe, args.set)
    policy, opponent = options.sides(args, recipe)

    from rondo_sim.backends import Compute
    from rondo_sim.match import play

    _warn_if_beyond_replay(recipe, args.seconds)
    endings = play(recipe, policy, opponent, args.seconds, args.seed, Compute.choose(args.backend, args.device), path)
    winners = [ending.winner for ending in endings]
    if recipe.solo:
        from rondo_replay.games.solo.summary import tally

        print(f"{tally(recipe.game.name, winners)}.")
    else:
        print(f"Blue {winners.count('blue')}, red {winners.count('red')}.")
    print(f"Watch it: rondo replay {path} --video {path.with_suffix('.mp4')}")
    return 0


def _warn_if_beyond_replay(recipe: "Recipe", seconds: float) -> None:
    """Before the wait for it. Other tools can still read such a log."""
    from rondo_core.log.format import MAX_ARRAYED_POSES, MAX_TEAM, SWARM_ROBOTS
    from rondo_sim.robot import load_robot

    robots, rate = sum(recipe.teams), load_robot(recipe.robot).control_rate
    # Each step has a pose for each robot, and each episode one for each obstacle.
    longest = MAX_ARRAYED_POSES / (robots * rate + recipe.arena.obstacles / recipe.game.seconds)
    if max(recipe.teams) > MAX_TEAM:
        print(f"warning: `rondo replay` reads teams of at most {MAX_TEAM:,}", file=sys.stderr)
    elif robots > SWARM_ROBOTS and seconds > longest:
        print(f"warning: `rondo replay` reads about {longest:,.0f} s of a match this large", file=sys.stderr)


def _unused_name() -> Path:
    path, number = Path("match.mcap"), 1
    while path.exists():
        number += 1
        path = Path(f"match-{number}.mcap")
    return path
