import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from rondo_core.errors import RondoError
from rondo_launch import api, outputs
from rondo_launch.commands import options

if TYPE_CHECKING:
    from rondo_launch.recipes.recipe import Recipe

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
    options.add_bag_arguments(parser)


def run(args: Namespace) -> int:
    if (args.logs is None) != (args.at is None):
        raise RondoError("--from and --at go together, as in: rondo play --from match.mcap --at 12.5")
    if (args.profile or args.roster) and not args.logs:
        raise RondoError("--profile and --roster describe a bag; name it with --from, or leave them out")
    if not (args.recipe or args.logs):
        raise RondoError("name a recipe from `rondo list`, or a logged match with --from")
    path = args.output or next(path for path in _numbered(Path("match.mcap")) if not path.exists())
    outputs.check_outputs([(path, outputs.LOG)], args.logs or ())
    recipe, winners = _from_a_log(args, path) if args.logs else _afresh(args, path)

    from rondo_replay.games import replay_class

    print(f"{replay_class(recipe.game).tally(winners, opposed=bool(recipe.teams[1] or recipe.task.sides_alike))}.")
    if hint := _hint(recipe, args.seconds, path):
        print(hint)
    return 0


def _hint(recipe: "Recipe", seconds: float, log: Path) -> str | None:
    """The best that `rondo replay` can make of the log."""
    from rondo_core.log.reader import MAX_LOG_BYTES
    from rondo_launch.matches.record import beyond_replay
    from rondo_replay.video.video import can_film
    from rondo_sim.robots.loading import shipped_robots

    if beyond_replay(recipe, seconds) or log.stat().st_size > MAX_LOG_BYTES:
        return None
    if can_film(seconds):
        verb, flag, kind = "Watch", "--video", outputs.VIDEO
    else:
        verb, flag, kind = "Study", "--report", outputs.REPORT
    path = next(path for path in _numbered(log.with_suffix(kind.suffixes[0])) if kind.may_replace(path))
    own = sorted({f"--spec={robot.spec}" for robot in recipe.everyone if robot.name not in shipped_robots()})
    return f"{verb} it: {shlex.join(['rondo', 'replay', options.argument(log), *own, flag, options.argument(path)])}"


def _afresh(args: Namespace, path: Path) -> "tuple[Recipe, list[str | None]]":
    from rondo_launch.recipes.recipe import load_recipe

    opponent = "scripted" if args.opponent is None else args.opponent
    own = {"out": path, "policy": args.policy, "opponent": opponent, "seconds": args.seconds}
    args.seed = args.seed or 0
    return load_recipe(args.recipe, args.set), api.play(args.recipe, **own, **options.of_the_recipe(args))


def _from_a_log(args: Namespace, path: Path) -> "tuple[Recipe, list[str | None]]":
    """The log gives whatever the arguments leave out."""
    match = options.match(args, args.logs)

    from rondo_launch.matches.record import record
    from rondo_launch.matches.restart import logged_player, logged_recipe, start_at
    from rondo_launch.matches.sides import sides
    from rondo_sim.backends import Compute
    from rondo_sim.players.lineup import line_up

    recipe = logged_recipe(match, args.recipe, args.set)
    policy, opponent = args.policy, args.opponent
    if policy is None:
        policy = logged_player(match, recipe.side, "--policy")
    if opponent is None:
        opponent = logged_player(match, 1 - recipe.side, "--opponent") or "scripted"
    seed, players = match.info.seed if args.seed is None else args.seed, sides(recipe, args.recipe, policy, opponent)
    start = start_at(match, args.at, *line_up(recipe, *players))
    compute = Compute.choose(args.backend, args.device)
    return recipe, record(recipe, *players, args.seconds, seed or 0, compute, path, start)


def _numbered(path: Path) -> Iterator[Path]:
    """match.mcap, match-2.mcap, match-3.mcap, ..."""
    yield path
    for number in count(2):
        yield path.with_stem(f"{path.stem}-{number}")
