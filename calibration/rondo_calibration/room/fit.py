"""The folder of `rondo room fit`. Each stage is recorded as it ends, so the same command resumes."""

import sys
import time
from pathlib import Path
from typing import Any, Literal

import numpy as np
from filelock import FileLock, Timeout

from rondo_calibration.boards import Board
from rondo_calibration.room import training
from rondo_calibration.room.alignment import Points, align
from rondo_calibration.room.capture import Similarity, View, hold_out
from rondo_calibration.room.json_file import read_json
from rondo_calibration.room.nerf import Nerf
from rondo_calibration.room.sources import fingerprint, read_source
from rondo_core.atomic import write_text
from rondo_core.errors import RondoError
from rondo_core.lens import Lens
from rondo_core.settings import Settings, check_version, validate

RECORD, CHECKPOINT, PHOTOS, LOCK = "fit.json", "nerfacto.ckpt", "photos", ".fit.lock"
MAX_LANDMARKS = 400
"""Kept for each photo."""
Vector = tuple[float, float, float]


class PosedPhoto(Settings):
    name: str
    copy_name: str
    lens: Lens
    position: Vector
    rotation: tuple[Vector, Vector, Vector]
    landmarks: tuple[Vector, ...]


class Plan(Settings):
    """What a checkpoint depends on."""

    board: str | None
    points: Points | None
    arena: tuple[float, float]
    steps: int | None
    minutes: float | None


class Record(Settings):
    format_version: Literal[1] = 1
    source: str
    """Its `fingerprint`."""
    photos: tuple[PosedPhoto, ...]
    """In the frame that they were posed in."""
    plan: Plan | None = None
    to_arena: tuple[tuple[float, float, float, float], ...] = ()
    nerfacto: dict[str, Any] = training.NERFACTO
    figures: dict[str, Any]
    finished: bool = False

    def save(self, folder: Path) -> None:
        write_text(folder / RECORD, self.model_dump_json())

    @staticmethod
    def load(folder: Path) -> "Record":
        values = read_json(folder / RECORD)
        check_version(values, 1, folder / RECORD)
        return validate(Record, values, folder / RECORD)


def fit(source: Path, folder: Path, plan: Plan, device: str | None = None) -> None:
    if not source.exists():
        raise RondoError(
            f"{source} does not exist; name a folder of photos, a video, a transforms.json or a COLMAP model"
        )
    if source.resolve().is_relative_to(folder.resolve()):
        raise RondoError(f"{source} is inside {folder}, where working copies would replace it; choose another --out")
    if folder.exists() and not (folder / LOCK).exists() and not (folder / RECORD).exists() and any(folder.iterdir()):
        raise RondoError(f"{folder} holds other files; choose a new or empty folder for --out")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / LOCK).acquire(blocking=False)
    except Timeout:
        raise RondoError(f"another process is fitting in {folder}; stop it, or choose another --out") from None
    with lock:
        record = _resumed(source, folder, plan) if (folder / RECORD).exists() else _posed(source, folder)
        if record.plan != plan:
            record = _aligned(record, folder, plan)
        report = training.train(_nerf(record, folder), plan.steps, plan.minutes, device)
        seconds = round(report["seconds"], 1)
        figures = {"steps": report["steps"], "device": report["device"], "training_seconds": seconds}
        record.model_copy(update={"figures": record.figures | figures, "finished": True}).save(folder)


def load_fit(folder: Path) -> Nerf:
    record = Record.load(folder)
    if not record.finished:
        raise RondoError(f"the fit in {folder} is unfinished; give its `rondo room fit` command again to resume it")
    return _nerf(record, folder)


def _resumed(source: Path, folder: Path, plan: Plan) -> Record:
    record = Record.load(folder)
    if record.finished:
        raise RondoError(f"{folder} holds a finished fit; bake it, or choose another --out")
    if not (folder / CHECKPOINT).exists():
        return record if record.source == fingerprint(source) else _posed(source, folder)
    if record.source != fingerprint(source):
        raise RondoError(f"{folder} holds an unfinished fit of other photos; choose another --out")
    if changed := [f"--{key}" for key, value in plan if getattr(record.plan, key, None) != value]:
        raise RondoError(
            f"{folder} holds an unfinished fit with another {' and '.join(changed)}; repeat its command to resume it, "
            f"or delete {folder / CHECKPOINT} to train afresh"
        )
    print(f"Resuming the fit in {folder}.", file=sys.stderr)
    return record


def _posed(source: Path, folder: Path) -> Record:
    (folder / RECORD).unlink(missing_ok=True)  # Its poses are of the copies that are about to be replaced.
    started, photos = time.perf_counter(), []
    for view in read_source(source, folder / PHOTOS):
        landmarks = view.landmarks[np.random.default_rng(0).permutation(len(view.landmarks))[:MAX_LANDMARKS]]
        pose = {"position": view.position.tolist(), "rotation": view.rotation.tolist()}
        landmarks = landmarks.round(5).tolist()
        photos.append(PosedPhoto(name=view.name, copy_name=view.path.name, lens=view.lens, landmarks=landmarks, **pose))
    figures = {"photos": len(photos), "posing_seconds": round(time.perf_counter() - started, 1)}
    record = Record(source=fingerprint(source), photos=tuple(photos), figures=figures)
    record.save(folder)
    return record


def _aligned(record: Record, folder: Path, plan: Plan) -> Record:
    alignment = align(_views(record, folder), plan.points or Board.parse(str(plan.board)))
    print(f"Placed {len(record.photos)} photos, and aligned them to {1000 * alignment.misfit:.1f} mm.", file=sys.stderr)
    figures = record.figures | {"alignment_misfit": round(alignment.misfit, 5)}
    changes = {"plan": plan, "to_arena": alignment.to_arena.matrix.tolist(), "figures": figures}
    record = Record.model_validate(dict(record) | changes)
    record.save(folder)
    return record


def _views(record: Record, folder: Path) -> list[View]:
    views = []
    for photo in record.photos:
        pose = np.array(photo.position), np.array(photo.rotation), np.reshape(photo.landmarks, (-1, 3))
        views.append(View(photo.name, folder / PHOTOS / photo.copy_name, photo.lens, *pose))
    return hold_out(views)


def _nerf(record: Record, folder: Path) -> Nerf:
    if not (plan := record.plan):
        raise RondoError(f"{folder / RECORD} is damaged: it has no plan")
    views = [view.moved(Similarity.of(np.array(record.to_arena))) for view in _views(record, folder)]
    frame = training.model_frame(np.array([view.position for view in views]), plan.arena)
    board = Board.parse(plan.board) if plan.board else None
    provenance = {"aligned_by": plan.board or "points", **record.figures}
    return Nerf(frame, views, plan.arena, board, provenance, record.nerfacto, folder / CHECKPOINT)
