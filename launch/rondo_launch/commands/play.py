import shlex
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from rondo_core.errors import RondoError
from rondo_launch.bags import add_bag_arguments
from rondo_launch.commands import options

if TYPE_CHECKING:
    from rondo_launch.recipe import Recipe
    from rondo_sim.players.lineup import Side
    from rondo_sim.restart import Start

HELP = "play a match in simulation, perhaps on from a logged moment, and log it"
SECONDS = 60


def add_arguments(parser: ArgumentParser) -> None:
    options.add_recipe(parser, seed=None, nargs="?")
    options.add_sides(parser)
    parser.set_defaults(opponent=None)
    parser.add_argument(
        "--from",
        dest="logs",
        nargs="+",
        type=Path,
        metavar="LOG",
        help="begin every episode at a moment of this match; its recipe, players and seed are then the defaults",
    )
    parser.add_argument(
        "--at", type=options.between(float, 0, 1_000_000), metavar="S", help="that moment, on `rondo replay`'s clock"
    )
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
    add_bag_arguments(parser)


def run(args: Namespace) -> int:
    if (args.logs is None) != (args.at is None):
        raise RondoError("--from and --at go together, as in: rondo play --from match.mcap --at 12.5")
    if (args.profile or args.roster) and not args.logs:
        raise RondoError("--profile and --roster describe a bag; name it with --from, or leave them out")
    if not (args.recipe or args.logs):
        raise RondoError("name a recipe from `rondo list`, or a logged match with --from")
    path = args.output or _unused_name()
    if path.suffix.lower() != ".mcap":
        raise RondoError(f"-o {path}: a match log's name ends in .mcap; `rondo replay` makes videos from it")
    if path.exists() and any(log.exists() and path.samefile(log) for log in args.logs or ()):
        raise RondoError(f"-o {path} is the log to play from, and would be overwritten; name another file")
    recipe, policy, opponent, start = _from_a_log(args) if args.logs else _afresh(args)

    from rondo_sim.backends import Compute
    from rondo_sim.match import play

    _warn_if_beyond_replay(recipe, args.seconds)
    compute = Compute.choose(args.backend, args.device)
    endings = play(recipe, policy, opponent, args.seconds, args.seed or 0, compute, path, start)
    winners = [ending.winner for ending in endings]
    if recipe.solo:
        from rondo_replay.games.solo.summary import tally

        print(f"{tally(recipe.game.name, winners)}.")
    else:
        print(f"Blue {winners.count('blue')}, red {winners.count('red')}.")
    print("Watch it:", shlex.join(["rondo", "replay", str(path), "--video", str(path.with_suffix(".mp4"))]))
    return 0


def _afresh(args: Namespace) -> "tuple[Recipe, Side, Side, None]":
    from rondo_launch.recipe import load_recipe

    recipe, args.opponent = load_recipe(args.recipe, args.set), args.opponent or "scripted"
    return recipe, *options.sides(args, recipe), None


def _from_a_log(args: Namespace) -> "tuple[Recipe, Side, Side, Start]":
    """It fills in the arguments that the log gives."""
    match = options.match(args, args.logs)

    from rondo_launch.restart import logged_player, logged_recipe, start_at
    from rondo_sim.players.lineup import line_up

    recipe = logged_recipe(match, args.recipe, args.set)
    args.policy = args.policy or logged_player(match, recipe.side, "--policy")
    args.opponent = args.opponent or logged_player(match, 1 - recipe.side, "--opponent") or "scripted"
    args.seed = match.info.seed if args.seed is None else args.seed
    policy, opponent = options.sides(args, recipe)
    return recipe, policy, opponent, start_at(match, args.at, *line_up(recipe, policy, opponent))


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
