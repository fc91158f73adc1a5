"""Arguments that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, cast

from rondo_assets import POLICIES
from rondo_core.errors import RondoError

if TYPE_CHECKING:
    from rondo_sim.players.lineup import Side

BUILT_IN_PLAYERS = ("scripted", "random", "none")


def between(kind: type, low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= (value := kind(text)) <= high:
            raise ArgumentTypeError(f"should be from {low:,} to {high:,}, not {text}")
        return value

    return number


MINUTES = between(float, 0.001, 1_000_000)


def add_seed(parser: ArgumentParser, default: int | None = 0) -> None:
    parser.add_argument("--seed", type=between(int, 0, 2**32 - 1), default=default, help="default: 0")


def add_recipe(parser: ArgumentParser, seed: int | None = 0) -> None:
    parser.add_argument("recipe", metavar="RECIPE", help="a name from `rondo list`, or a YAML file")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change a setting, such as teams=[4,1]",
    )
    add_seed(parser, seed)
    parser.add_argument("--backend", help="mujoco or warp (default: warp on a CUDA device, else mujoco)")
    parser.add_argument("--device", help="cpu, cuda or cuda:N (default: the fastest present)")


def add_sides(parser: ArgumentParser) -> None:
    choices = "a policy file, a run folder, scripted, random, or none, which stands still"
    parser.add_argument("--policy", metavar="P", help=f"blue: {choices} (default: the shipped policy)")
    parser.add_argument("--opponent", metavar="Q", default="scripted", help="red: the same (default: scripted)")


def sides(args: Namespace, game: str) -> tuple["Side", "Side"]:
    """Blue and red. A recipe with no shipped policy of its own plays the one shipped for its game."""
    shipped = POLICIES / f"{args.recipe}.onnx"
    return _side(args.policy or str(shipped if shipped.is_file() else POLICIES / f"{game}.onnx")), _side(args.opponent)


def _side(name: str) -> "Side":
    from rondo_core.policy_file import PolicyFile
    from rondo_launch.run_folder import RunFolder

    if name in BUILT_IN_PLAYERS:
        return cast("Side", name)
    path = Path(name)
    if not path.exists():
        raise RondoError(f"there is no policy '{name}'; name a file, a run folder, or {', '.join(BUILT_IN_PLAYERS)}")
    if path.is_dir():
        path = RunFolder(path).policy
        if not path.exists():
            raise RondoError(f"{name} has no {path.name}; for an unfinished run, `rondo export {name} -o {path}`")
    return PolicyFile(path)
