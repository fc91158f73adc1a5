"""The public functions, which the commands call too. Each imports what is heavy only when it runs."""

from __future__ import annotations

import os
import sys
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rondo_core import Policy, RondoError
from rondo_launch.arguments import Changes, FilePath, Player

if TYPE_CHECKING:
    from pettingzoo import ParallelEnv

    from rondo_launch.recipes.recipe import Recipe
    from rondo_policies.envs.vectorised import VectorisedGame

RANGES: dict[str, tuple[type, float, float]] = {
    "episodes": (int, 1, 10_000_000),
    "minutes": (float, 0.001, 1_000_000),
    "seconds": (float, 0.1, 1_000_000),
    "seed": (int, 0, 2**32 - 1),
    "worlds": (int, 1, 1_000_000),
}


class Stopped(KeyboardInterrupt):
    """Training was asked to stop, and has saved. There is no `policy` yet if that was in an earlier stage."""

    def __init__(self, policy: Path | None) -> None:
        super().__init__()
        self.policy = policy


def train(
    recipe: FilePath,
    *,
    out: FilePath | None = None,
    minutes: float | None = None,
    resume: bool = False,
    stages: bool = False,
    settings: Changes = (),
    seed: int | None = None,
    backend: str | None = None,
    device: str | None = None,
) -> Path:
    """Train a team as `rondo train` does, and return the path of its policy file.

    On Ctrl-C it saves and exports, and then raises KeyboardInterrupt.
    """
    from rondo_launch.recipes.recipe import as_assignments, load_recipe, recipe_path
    from rondo_launch.runs.folder import RunFolder

    _require_ranges(**{name: value for name, value in (("minutes", minutes), ("seed", seed)) if value is not None})
    name, (assignments, controllers) = os.fspath(recipe), as_assignments(settings)
    load_recipe(name, assignments)  # To refuse a bad one before the slow imports.
    folder = RunFolder.choose(None if out is None else Path(out), recipe_path(name).stem, resume)

    from rondo_launch.runs import training
    from rondo_launch.runs.stages import with_own_stages
    from rondo_launch.runs.torchrun import joined
    from rondo_sim.players.custom import lending

    policy = None
    with joined(backend, device) as compute, lending(controllers):
        chosen = load_recipe(name, assignments, compute.device)
        if resume and folder.is_used:
            finished = training.resume(folder, assignments, seed, minutes, compute, chosen.controllers, name)
            policy = folder.policy
        else:
            folder.require_free(recipe_path(name))
            if resume:
                print(f"{folder.path} has no checkpoint yet, so the run starts from the beginning.", file=sys.stderr)
            staged = with_own_stages(chosen, assignments, folder.path / "stages", int(seed or 0), compute, stages)
            if staged:
                finished = training.start(staged, folder, int(seed or 0), minutes, compute, name=name)
                policy = folder.policy
            else:
                print("The later stages have not begun; repeat this command to go on.", file=sys.stderr)
    if policy is None or not finished:
        raise Stopped(policy)
    return policy


def evaluate(
    recipe: FilePath,
    *,
    policy: Player | None = None,
    opponent: Player = "scripted",
    episodes: int = 200,
    settings: Changes = (),
    seed: int = 0,
    backend: str | None = None,
    device: str | None = None,
) -> dict[str, Any]:
    """Score a player with randomisation, noise and delay on, and return what `rondo eval --json` prints."""
    _require_ranges(episodes=episodes, seed=seed)
    scenario = _recipe(recipe, settings)

    from tqdm import tqdm

    from rondo_launch.matches.sides import sides
    from rondo_sim.backends import Compute
    from rondo_sim.run import evaluation

    players, compute = sides(scenario, os.fspath(recipe), policy, opponent), Compute.choose(backend, device)
    with tqdm(total=episodes, desc="Evaluating", unit="episode", leave=False, disable=None) as bar:
        return evaluation.evaluate(scenario, *players, int(episodes), seed, compute, bar.update).flat()


def play(
    recipe: FilePath,
    *,
    out: FilePath,
    policy: Player | None = None,
    opponent: Player = "scripted",
    seconds: float = 60,
    settings: Changes = (),
    seed: int = 0,
    backend: str | None = None,
    device: str | None = None,
) -> list[str | None]:
    """Play a match as `rondo play` does, and log it to `out`. Returns who won each episode; None if it was cut off."""
    _require_ranges(seconds=seconds, seed=seed)
    scenario = _recipe(recipe, settings)

    from rondo_launch.matches.record import record
    from rondo_launch.matches.sides import sides
    from rondo_sim.backends import Compute

    players = sides(scenario, os.fspath(recipe), policy, opponent)
    return record(scenario, *players, seconds, int(seed), Compute.choose(backend, device), Path(out))


def load_policy(policy: FilePath) -> Policy:
    """Open a policy file, a run folder's, or a shipped one by its name."""
    import rondo_core
    from rondo_launch.runs.folder import policy_path

    return rondo_core.load_policy(policy_path(os.fspath(policy)))


def parallel_env(
    recipe: FilePath,
    *,
    opponent: Player | None = "scripted",
    settings: Changes = (),
    backend: str | None = None,
    device: str | None = None,
) -> ParallelEnv:
    """The recipe's game as a PettingZoo parallel environment. With `opponent=None` both teams are its agents."""
    from rondo_launch.matches.sides import side
    from rondo_policies.envs.parallel import ParallelGame
    from rondo_sim.backends import Compute

    scenario, compute = _recipe(recipe, settings), Compute.choose(backend, device)
    return ParallelGame(scenario, None if opponent is None else side(opponent, scenario, 1 - scenario.side), compute)


def vec_env(
    recipe: FilePath,
    *,
    worlds: int = 256,
    opponent: Player = "scripted",
    settings: Changes = (),
    seed: int = 0,
    backend: str | None = None,
    device: str | None = None,
) -> VectorisedGame:
    """The recipe's game as an rsl-rl `VecEnv`, with an environment for each of its team's robots in each world."""
    from rondo_launch.matches.sides import side
    from rondo_policies.envs.vectorised import VectorisedGame
    from rondo_sim.backends import Compute

    _require_ranges(worlds=worlds, seed=seed)
    scenario = _recipe(recipe, settings)
    return VectorisedGame(
        scenario, side(opponent, scenario, 1 - scenario.side), worlds, seed, Compute.choose(backend, device)
    )


def _recipe(name: FilePath, settings: Changes) -> Recipe:
    from rondo_launch.recipes.recipe import as_assignments, load_recipe

    return load_recipe(os.fspath(name), as_assignments(settings)[0])


def _require_ranges(**arguments: Any) -> None:
    for name, value in arguments.items():
        kind, low, high = RANGES[name]
        numeric = isinstance(value, Integral if kind is int else Real) and not isinstance(value, bool)
        if not numeric or not low <= float(value) <= high:
            number = "a whole number" if kind is int else "a number"
            raise RondoError(f"{name} should be {number} from {low:,} to {high:,}, not {value!r}")
