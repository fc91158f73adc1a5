"""A training run from start to export: its budget, checkpoints, curves and progress bar."""

import json
import shlex
import sys
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from threading import Event
from typing import Any

from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from rondo_core.atomic import write_text
from rondo_core.code_names import names_code
from rondo_core.errors import RondoError
from rondo_core.policy_file import Provenance
from rondo_core.rules import TEAM_NAMES, Team
from rondo_core.settings import validate
from rondo_launch.recipes.recipe import Recipe, recipe_path
from rondo_launch.runs import provenance
from rondo_launch.runs.folder import RunFolder
from rondo_launch.runs.recipe_files import RecipeFiles
from rondo_launch.runs.stopping import stop_requests
from rondo_launch.runs.torchrun import require_same_run, require_shared
from rondo_policies.common import ranks
from rondo_policies.common.forks import can_learn_in_a_fork
from rondo_policies.policy.checkpoint import Checkpoint
from rondo_policies.policy.export import export
from rondo_policies.policy.trained import Trained
from rondo_policies.training.lost import is_lost
from rondo_policies.training.trainer import Trainer
from rondo_sim.backends import Compute
from rondo_sim.common.cores import cores
from rondo_sim.tasks.custom.graph import rules_graph

WORLDS_IN_A_PROCESS = 512
"""With fewer, most of a step's time is Python's, which every process spends anew."""


def start(
    recipe: Recipe,
    folder: RunFolder,
    seed: int,
    minutes: float | None,
    compute: Compute,
    exporting: bool = True,
    name: str | None = None,
) -> bool:
    """Train for `minutes` or, if None, for the recipe's samples; then export. False if the user stopped it.

    `name` is the one that the recipe was loaded by.
    """
    folder.require_free(recipe_path(name) if name else None)
    files = RecipeFiles.read(folder, name)
    with ranks.on_this_machine(processes(recipe, compute)):
        trainer = _trainer(recipe, folder, seed, compute)
        return _train(trainer, recipe, files, folder, seed, spent=0.0, deadline=minutes, exporting=exporting)


def resume(
    folder: RunFolder,
    assignments: Sequence[str],
    seed: int | None,
    minutes: float | None,
    compute: Compute,
    trusted: Collection[str] = (),
    name: str | None = None,
) -> bool:
    """Go on from the last checkpoint, for `minutes` more or to the run's own end.

    The recipe is the checkpoint's, with what has changed in the recipe `name` and in the folder's own. It may import
    no controller but those `trusted`, which the user has just named.
    """
    checkpoint = Checkpoint.load(folder.checkpoint)
    past = checkpoint.provenance
    if not checkpoint.trainer:
        raise RondoError(f"{folder.checkpoint} is a snapshot, with weights alone; name it as training.warm_start")
    stored = validate(Recipe, past.recipe, folder.checkpoint)
    _require_trusted(stored, trusted, folder)
    files = RecipeFiles.read(folder, name, checkpoint)
    recipe = files.resumed(stored, assignments, compute.device)
    _require_trusted(recipe, trusted, folder)
    if seed not in (None, past.seed):
        raise RondoError(f"{folder.path} was started with --seed {past.seed}; leave --seed out to resume it")
    deadline = checkpoint.deadline if recipe.training.samples == stored.training.samples else None
    if minutes is not None:
        deadline = checkpoint.minutes + minutes
    with ranks.on_this_machine(processes(recipe, compute)):
        trainer = _trainer(recipe, folder, past.seed, compute, checkpoint.trainer)
        print(
            f"Resuming {folder.recipe} after {trainer.samples:,} samples, {checkpoint.minutes:.1f} minutes.",
            file=sys.stderr,
        )
        return _train(trainer, recipe, files, folder, past.seed, checkpoint.minutes, deadline, exporting=True)


def processes(recipe: Recipe, compute: Compute) -> int:
    """A step's small operations keep only one core busy, so on a CPU a run with many worlds forks a rank for each."""
    wanted = min(cores(), recipe.training.worlds // WORLDS_IN_A_PROCESS)
    fits = compute.backend in ("mujoco", "planar") and ranks.count() == 1 and not names_code(recipe.training.algorithm)
    return wanted if wanted > 1 and fits and can_learn_in_a_fork() else 1


def export_run(source: Path, path: Path, team: Team | None = None) -> None:
    """`source` is a run's checkpoint, or a snapshot from its pool."""
    trained = Trained.load(source, TEAM_NAMES.index(team) if team else None)
    if team not in (None, trained.spec.team):
        raise RondoError(f"{source} holds no policy for {team}; training.league.sides trains both sides")
    difference = export(trained.policy, trained.spec.provenance, path)
    print(f"Exported {path}; it matches torch to {difference:.0e}.", file=sys.stderr)


def _require_trusted(recipe: Recipe, trusted: Collection[str], folder: RunFolder) -> None:
    if unasked := [name for name in sorted(recipe.controllers) if name not in trusted and not is_lost(name)]:
        raise RondoError(
            f"{folder.checkpoint} would run the code {unasked[0]}, which this command does not name; if you trust "
            f"it, resume with the recipe that does: {folder.resume_command()}"
        )


def _trainer(
    recipe: Recipe, folder: RunFolder, seed: int, compute: Compute, state: dict[str, Any] | None = None
) -> Trainer:
    require_same_run(recipe=recipe.model_dump(mode="json"), seed=seed, checkpoint=state and state["samples"])
    rules_graph(recipe)  # A game that cannot be exported is refused now, and not after it has been trained.
    return Trainer(recipe, recipe.training, seed, compute, folder.path, state)


def _train(
    trainer: Trainer,
    recipe: Recipe,
    files: RecipeFiles,
    folder: RunFolder,
    seed: int,
    spent: float,
    deadline: float | None,
    exporting: bool,
) -> bool:
    origin = {"commit": provenance.commit(), "hardware": provenance.hardware(str(trainer.runners[0].env.device))}
    began, stopped, resumed_at = time.monotonic(), False, trainer.samples

    def minutes() -> float:
        return spent + (time.monotonic() - began) / 60

    def progress() -> float:
        return min(trainer.samples / recipe.training.samples if deadline is None else minutes() / deadline, 1.0)

    def made() -> Provenance:
        total = round(minutes() + sum(cost for cost, _ in trainer.earlier.values()), 3)
        samples = trainer.samples + sum(count for _, count in trainer.earlier.values())
        return Provenance(recipe=recipe.model_dump(mode="json"), seed=seed, minutes=total, samples=samples, **origin)

    def save() -> float:
        if trainer.samples > resumed_at:
            folder.set_exports_aside()
        state = trainer.state() | files.state()
        Checkpoint(
            provenance=made(), policies=trainer.policies, minutes=minutes(), deadline=deadline, trainer=state
        ).save(folder.checkpoint)
        if recipe.training.league.pool:
            ratings = {name: asdict(rating) for name, rating in trainer.results.ratings().items()}
            write_text(folder.ratings, json.dumps({"format_version": 1, "ratings": ratings}, indent=1))
        return time.monotonic()

    def iterations(stopping: Event) -> Iterator[dict[str, float]]:
        """Ranks go by the first one's clock, and all stop if one is asked to."""
        nonlocal stopped
        while True:
            done, asked = zip(*ranks.gathered((progress(), stopping.is_set())), strict=True)
            if (stopped := any(asked)) or done[0] >= 1:
                return
            figures = trainer.iterate(done[0])
            trainer.snapshot_if_due(made)
            yield figures

    def lead(stopping: Event) -> None:
        with (
            # Curves past the checkpoint belong to a stretch that was killed, and are dropped.
            SummaryWriter(str(folder.path), purge_step=trainer.samples + 1, flush_secs=10) as curves,
            tqdm(
                total=1.0,
                initial=progress(),
                bar_format="Training {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}",
                mininterval=0.5 if sys.stderr.isatty() else 10,
                maxinterval=60,
                miniters=0,
                smoothing=0,
            ) as bar,
            logging_redirect_tqdm(),
        ):
            saved = save()
            files.write(recipe)
            for figures in iterations(stopping):
                for name, value in figures.items():
                    curves.add_scalar(name, value, trainer.samples)
                bar.set_postfix_str(_status(trainer, figures), refresh=False)
                bar.update(progress() - bar.n)
                if time.monotonic() - saved >= recipe.training.checkpoint_seconds:
                    saved = save()
            save()

    with folder.locked() if ranks.leads() else nullcontext():
        if ranks.leads() and not files.resuming and folder.is_used:  # Another run began while this one was built.
            folder.require_free()
        require_shared(folder.path)
        with stop_requests() as stopping:
            if ranks.leads():
                lead(stopping)
            else:
                for _ in iterations(stopping):
                    pass
            ranks.wait()  # The next stage reads the last checkpoint.
        if stopped:
            flags = shlex.join(["--out", str(folder.path), "--resume"])
            print(f"Stopped and saved; add `{flags}` to go on.", file=sys.stderr)
        sides = trainer.runners if exporting and ranks.leads() else ()
        for path, runner in zip((folder.policy, folder.opponent), sides, strict=False):
            export_run(folder.checkpoint, path, runner.name)
            folder.drop_previous()
    return not stopped


def _status(trainer: Trainer, figures: dict[str, float]) -> str:
    parts = [f"{trainer.samples / 1e6:.1f}M samples"]
    draws = trainer.runners[0].env.env.task.sides_alike
    for role in ("student", "teacher"):
        if (wins := figures.get(f"{role}/win_rate")) is not None:
            parts.append(f"{role} wins {wins:.0%}" + (f" loses {figures[f'{role}/loss_rate']:.0%}" if draws else ""))
    if trainer.diverged:
        parts.append(f"{trainer.diverged} worlds diverged")
    return ", ".join(parts)
