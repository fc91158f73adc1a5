"""Arguments that several commands share."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace, _ActionsContainer
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rondo_launch.api import RANGES

if TYPE_CHECKING:
    from rondo_core.log.reader import Translator
    from rondo_core.policy_file import PolicyFile
    from rondo_replay.match.match import Match
    from rondo_replay.match.specs import Specs

POLICY_FILES = "a policy file, a run folder, or the name of a shipped policy"
PLAYERS = (
    "a policy file, a run folder, a snapshot, a shipped policy, scripted, varied, untrained, random, or "
    "file.py:function"
)


def between(kind: type, low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= (value := kind(text)) <= high:
            raise ArgumentTypeError(f"should be from {low:,} to {high:,}, not {text}")
        return value

    return number


SEED = between(*RANGES["seed"])


def add_seed(parser: ArgumentParser, default: int | None = 0) -> None:
    parser.add_argument("--seed", type=SEED, default=default, help="default: 0")


def add_recipe(
    parser: ArgumentParser, seed: int | None = 0, nargs: str | None = None, seeds: bool = False, backends: bool = False
) -> None:
    parser.add_argument("recipe", nargs=nargs, metavar="RECIPE", help="a name from `rondo list`, or a YAML file")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change a setting, such as teams=[4,1]",
    )
    if seeds:
        parser.add_argument("--seeds", type=SEED, nargs="+", default=[0, 1, 2], metavar="N", help="default: 0 1 2")
    else:
        add_seed(parser, seed)
    backend = "mujoco, planar, warp or isaac (default: warp on a CUDA device, else mujoco)"
    if backends:
        parser.add_argument("--backend", action="append", help=f"{backend}; repeat it to compare them")
    else:
        parser.add_argument("--backend", help=backend)
    parser.add_argument("--device", help="cpu, cuda or cuda:N (default: the fastest present)")


def of_the_recipe(args: Namespace) -> dict[str, Any]:
    """What `add_recipe` gathers beside the recipe itself, as the API's keywords."""
    return {"settings": args.set, "seed": args.seed, "backend": args.backend, "device": args.device}


def add_episodes(parser: ArgumentParser, scope: str = "to play") -> None:
    count = between(*RANGES["episodes"])
    parser.add_argument("--episodes", type=count, default=200, metavar="N", help=f"{scope} (default: 200)")


def add_minutes(parser: _ActionsContainer, text: str, flag: str = "--minutes", default: float | None = None) -> None:
    parser.add_argument(flag, type=between(*RANGES["minutes"]), default=default, metavar="M", help=text)


def add_sides(parser: ArgumentParser) -> None:
    parser.add_argument("--policy", metavar="P", help=f"the recipe's team: {PLAYERS} (default: the shipped policy)")
    parser.add_argument(
        "--opponent",
        metavar="Q",
        default="scripted",
        help="the same, or none, which stands still in pursuit and leaves the goal empty in soccer (default: scripted)",
    )


def add_bag_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("for a bag from `ros2 bag record`")
    group.add_argument("--profile", help="the hardware profile that names its topics: a shipped one, or a YAML file")
    group.add_argument("--roster", type=Path, metavar="FILE", help="the roster that names its teams and rigid bodies")


def bag_translator(args: Namespace, specs: "Specs | None" = None) -> "Translator | None":
    """For `read_log`. None if neither of the bag's arguments was given."""
    if not (args.profile or args.roster):
        return None
    from rondo_replay.match.bags.translation import translate
    from rondo_replay.match.bags.wiring import Wiring

    return partial(translate, Wiring(args.profile, args.roster, specs))


def argument(path: str | Path) -> str:
    """For a hint, in a form that is not taken for a flag."""
    return f"./{path}" if str(path).startswith("-") else str(path)


def policy_file(name: str) -> "PolicyFile":
    from rondo_core.policy_file import PolicyFile
    from rondo_launch.runs.folder import policy_path

    return PolicyFile(policy_path(name))


def match(args: Namespace, logs: list[Path], pixels: bool = True, specs: Sequence[Path] = ()) -> "Match":
    """For a command that has `add_bag_arguments`. What is amiss goes to standard error."""
    from rondo_replay.match.match import load_match
    from rondo_replay.match.specs import read_specs
    from rondo_replay.report.summary import printable

    known = read_specs(specs)
    loaded = load_match(logs, bag_translator(args, known), pixels, known)
    for warning in loaded.warnings:
        print(f"warning: {printable(warning)}", file=sys.stderr)
    return loaded
