"""Arguments that several commands share."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, cast

from rondo_assets import shipped_policies
from rondo_core.errors import RondoError

if TYPE_CHECKING:
    from rondo_core.policy_file import PolicyFile
    from rondo_launch.recipe import Recipe
    from rondo_replay.match import Match
    from rondo_sim.players.lineup import Side

POLICY_FILES = "a policy file, a run folder, or the name of a shipped policy"
PLAYERS = "a policy file, a run folder, a snapshot, the name of a shipped policy, scripted or random"


def between(kind: type, low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= (value := kind(text)) <= high:
            raise ArgumentTypeError(f"should be from {low:,} to {high:,}, not {text}")
        return value

    return number


MINUTES = between(float, 0.001, 1_000_000)
SEED = between(int, 0, 2**32 - 1)


def add_seed(parser: ArgumentParser, default: int | None = 0) -> None:
    parser.add_argument("--seed", type=SEED, default=default, help="default: 0")


def add_recipe(parser: ArgumentParser, seed: int | None = 0, nargs: str | None = None, seeds: bool = False) -> None:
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
    parser.add_argument("--backend", help="mujoco or warp (default: warp on a CUDA device, else mujoco)")
    parser.add_argument("--device", help="cpu, cuda or cuda:N (default: the fastest present)")


def add_episodes(parser: ArgumentParser, scope: str = "to play") -> None:
    count = between(int, 1, 10_000_000)
    parser.add_argument("--episodes", type=count, default=200, metavar="N", help=f"{scope} (default: 200)")


def add_sides(parser: ArgumentParser) -> None:
    parser.add_argument("--policy", metavar="P", help=f"the recipe's team: {PLAYERS} (default: the shipped policy)")
    parser.add_argument(
        "--opponent",
        metavar="Q",
        default="scripted",
        help="the same, or none, which stands still in pursuit and leaves the goal empty in soccer (default: scripted)",
    )


def sides(args: Namespace, recipe: "Recipe") -> tuple["Side", "Side"]:
    """The policy and its opponent."""
    from rondo_sim.robot import load_robot

    policy = side(args.policy or (args.recipe if args.recipe in shipped_policies() else _nearest_shipped(recipe)))
    trained = None if isinstance(policy, str) else policy.spec.camera
    if trained and recipe.camera and trained != recipe.camera.on(load_robot(recipe.robot)):
        print(
            "warning: the policy trained through another lens or mounting than this recipe's; to play it as it "
            "trained, name the recipe.yaml of its run",
            file=sys.stderr,
        )
    return policy, side(args.opponent)


def _nearest_shipped(recipe: "Recipe") -> str:
    """For a recipe with no shipped policy of its own."""
    from rondo_sim.robot import load_robot

    game = recipe.game.name + "-vision" * bool(recipe.camera)
    if (name := f"{recipe.robot.name}-{game}") in shipped_policies():
        return name
    if recipe.camera or game == "tracking":
        return game
    if recipe.pitch:
        return "soccer-1v1" if recipe.teams[recipe.side] == 1 else "soccer-2v2"
    if recipe.team == "red":
        return "pursuit-evader"
    return "pursuit-crazyflie" if load_robot(recipe.robot).flight else "pursuit-swarm" if recipe.density else "pursuit"


def side(name: str) -> "Side":
    from rondo_core.policy_file import PolicyFile
    from rondo_sim.players.lineup import BUILT_IN

    if name in BUILT_IN:
        return cast("Side", name)
    if (path := _policy_path(name, *BUILT_IN)).suffix.lower() == ".pt":
        from rondo_policies.trained import Trained

        return Trained.load(path)
    return PolicyFile(path)


def policy_file(name: str) -> "PolicyFile":
    from rondo_core.policy_file import PolicyFile

    return PolicyFile(_policy_path(name))


def _policy_path(name: str, *others: str) -> Path:
    from rondo_launch.run_folder import RunFolder

    path = shipped_policies().get(name, Path(name))
    if not path.exists():
        names = ", ".join([*others, *shipped_policies()])
        raise RondoError(f"there is no policy '{name}'; name a file, a run folder, or one of {names}")
    if path.is_dir():
        path = RunFolder(path).policy
        if not path.exists():
            raise RondoError(f"{name} has no {path.name}; for an unfinished run, `rondo export {name} -o {path}`")
    return path


def match(args: Namespace, logs: list[Path]) -> "Match":
    """For a command that has `add_bag_arguments`. What is amiss goes to standard error."""
    from rondo_launch.bags import bag_translator
    from rondo_replay.match import load_match
    from rondo_replay.summary import printable

    loaded = load_match(logs, bag_translator(args))
    for warning in loaded.warnings:
        print(f"warning: {printable(warning)}", file=sys.stderr)
    return loaded
