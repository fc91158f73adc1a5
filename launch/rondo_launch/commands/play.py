import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from rondo_core.errors import RondoError
from rondo_launch import api
from rondo_launch.bags import add_bag_arguments
from rondo_launch.commands import options

if TYPE_CHECKING:
    from rondo_launch.recipe import Recipe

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
        type=options.between(*api.RANGES["seconds"]),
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
    if path.exists() and any(log.exists() and path.samefile(log) for log in args.logs or ()):
        raise RondoError(f"-o {path} is the log to play from, and would be overwritten; name another file")
    recipe, winners = _from_a_log(args, path) if args.logs else _afresh(args, path)
    if recipe.solo:
        from rondo_replay.games.solo.summary import tally

        print(f"{tally(recipe.game.name, winners)}.")
    elif not (recipe.teams[1] or recipe.pitch):
        print(f"Won {winners.count('blue')}, lost {winners.count('nobody')}.")
    else:
        print(f"Blue {winners.count('blue')}, red {winners.count('red')}.")
    print("Watch it:", shlex.join(["rondo", "replay", str(path), "--video", str(path.with_suffix(".mp4"))]))
    return 0


def _afresh(args: Namespace, path: Path) -> "tuple[Recipe, list[str | None]]":
    from rondo_launch.recipe import load_recipe

    own = {"out": path, "policy": args.policy, "opponent": args.opponent or "scripted", "seconds": args.seconds}
    args.seed = args.seed or 0
    return load_recipe(args.recipe, args.set), api.play(args.recipe, **own, **options.of_the_recipe(args))


def _from_a_log(args: Namespace, path: Path) -> "tuple[Recipe, list[str | None]]":
    """The log gives whatever the arguments leave out."""
    match = options.match(args, args.logs)

    from rondo_launch.matches import record
    from rondo_launch.restart import logged_player, logged_recipe, start_at
    from rondo_launch.sides import sides
    from rondo_sim.backends import Compute
    from rondo_sim.players.lineup import line_up

    recipe = logged_recipe(match, args.recipe, args.set)
    policy = args.policy or logged_player(match, recipe.side, "--policy")
    opponent = args.opponent or logged_player(match, 1 - recipe.side, "--opponent") or "scripted"
    seed, players = match.info.seed if args.seed is None else args.seed, sides(recipe, args.recipe, policy, opponent)
    start = start_at(match, args.at, *line_up(recipe, *players))
    compute = Compute.choose(args.backend, args.device)
    return recipe, record(recipe, *players, args.seconds, seed or 0, compute, path, start)


def _unused_name() -> Path:
    path, number = Path("match.mcap"), 1
    while path.exists():
        number += 1
        path = Path(f"match-{number}.mcap")
    return path
