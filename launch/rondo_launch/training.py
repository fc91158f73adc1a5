"""A training run from start to export: its budget, checkpoints, curves and progress bar."""

import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from rondo_core.errors import RondoError
from rondo_core.policy_file import Provenance
from rondo_core.settings import validate, write_yaml
from rondo_launch import provenance
from rondo_launch.recipe import Recipe
from rondo_launch.run_folder import RunFolder
from rondo_policies.checkpoint import Checkpoint
from rondo_policies.export import export
from rondo_policies.student import Student
from rondo_policies.trainer import Trainer
from rondo_sim.backends import Compute
from rondo_sim.robot import load_robot

FREE_ON_RESUME = {"training": {"samples", "worlds", "steps", "epochs", "minibatches", "checkpoint_seconds"}}


def start(recipe: Recipe, folder: RunFolder, seed: int, minutes: float | None, compute: Compute) -> None:
    """Train from scratch for `minutes` or, if None, for the recipe's samples; then export."""
    if folder.is_used:
        raise RondoError(
            f"{folder.path} already holds a run; choose another --out, or go on with `rondo train --resume`"
        )
    trainer = Trainer(recipe, recipe.training, seed, compute)
    _train(trainer, recipe, folder, seed, spent=0.0, deadline=minutes)


def resume(
    folder: RunFolder, assignments: Sequence[str], seed: int | None, minutes: float | None, compute: Compute
) -> None:
    """Go on from the last checkpoint, with the recipe stored in it, for `minutes` more or to the run's own end."""
    checkpoint = Checkpoint.load(folder.checkpoint)
    past = checkpoint.provenance
    stored = validate(Recipe, past.recipe, folder.checkpoint)
    recipe = stored.overridden(assignments)
    if recipe.model_dump(exclude=FREE_ON_RESUME) != stored.model_dump(exclude=FREE_ON_RESUME):
        free = ", ".join(f"training.{key}" for key in sorted(FREE_ON_RESUME["training"]))
        raise RondoError(f"--resume keeps the recipe in {folder.recipe}; --set may change only {free}")
    if seed not in (None, past.seed):
        raise RondoError(f"{folder.path} was started with --seed {past.seed}; leave --seed out to resume it")
    deadline = checkpoint.deadline if recipe.training.samples == stored.training.samples else None
    if minutes is not None:
        deadline = past.minutes + minutes
    print(
        f"Resuming {folder.recipe} after {past.samples:,} samples, {past.minutes:.1f} minutes.",
        file=sys.stderr,
    )
    trainer = Trainer(recipe, recipe.training, past.seed, compute, past.samples)
    trainer.restore(checkpoint.learner)
    _train(trainer, recipe, folder, past.seed, past.minutes, deadline)


def export_run(folder: RunFolder, path: Path) -> None:
    if not folder.checkpoint.is_file():
        raise RondoError(f"{folder.path} has no {folder.checkpoint.name}; name a folder that `rondo train` wrote")
    checkpoint = Checkpoint.load(folder.checkpoint)
    recipe = validate(Recipe, checkpoint.provenance.recipe, folder.checkpoint)
    student = Student(load_robot(recipe.robot), recipe.training)
    student.load_state_dict(checkpoint.student)
    difference = export(student, recipe, checkpoint.provenance, path)
    print(f"Exported {path}; it matches torch to {difference:.0e}.", file=sys.stderr)


def _train(
    trainer: Trainer, recipe: Recipe, folder: RunFolder, seed: int, spent: float, deadline: float | None
) -> None:
    origin = {"commit": provenance.commit(), "hardware": provenance.hardware(str(trainer.env.device))}
    began = time.monotonic()

    def minutes() -> float:
        return spent + (time.monotonic() - began) / 60

    def progress() -> float:
        return min(trainer.samples / recipe.training.samples if deadline is None else minutes() / deadline, 1.0)

    def save() -> float:
        values = recipe.model_dump(mode="json")
        made = Provenance(recipe=values, seed=seed, minutes=round(minutes(), 3), samples=trainer.samples, **origin)
        Checkpoint(provenance=made, deadline=deadline, learner=trainer.state()).save(folder.checkpoint)
        return time.monotonic()

    with folder.locked():
        with (
            _stop_requests() as stopping,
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
        ):
            write_yaml(folder.recipe, recipe)
            saved = save()
            while progress() < 1 and not stopping.is_set():
                figures = trainer.iterate(progress())
                for name, value in figures.items():
                    curves.add_scalar(name, value, trainer.samples)
                bar.set_postfix_str(_status(trainer, figures), refresh=False)
                bar.update(progress() - bar.n)
                if time.monotonic() - saved >= recipe.training.checkpoint_seconds:
                    saved = save()
            save()
        if stopping.is_set():
            print(f"Stopped and saved; add `--out {folder.path} --resume` to go on.", file=sys.stderr)
        export_run(folder, folder.policy)


def _status(trainer: Trainer, figures: dict[str, float]) -> str:
    parts = [f"{trainer.samples / 1e6:.1f}M samples"]
    for role in ("student", "teacher"):
        if (wins := figures.get(f"{role}/win_rate")) is not None:
            parts.append(f"{role} wins {wins:.0%}")
    if trainer.diverged:
        parts.append(f"{trainer.diverged} worlds diverged")
    return ", ".join(parts)


@contextmanager
def _stop_requests() -> Iterator[Event]:
    """Turn Ctrl-C and SIGTERM into a flag, so that no update is left half applied."""
    requested = Event()
    handlers = {number: signal.signal(number, lambda *_: requested.set()) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield requested
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
