"""Where a training run keeps its files."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from rondo_assets import shipped_policies
from rondo_core.errors import RondoError
from rondo_policies.run_files import CHECKPOINT_NAME, EXPERIENCE_FOLDER, POLICY_NAME, POOL_FOLDER

RUNS = Path("runs")


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @staticmethod
    def choose(out: Path | None, name: str, resume: bool = False) -> "RunFolder":
        """`out` if given. Else the first unused of runs/NAME, runs/NAME-2, ...; or, to resume, the last used."""
        if out is not None:
            return RunFolder(out)
        last = folder = RunFolder(RUNS / name)
        numbers = count(2)
        while folder.is_used or folder.strays():
            last = folder if folder.is_used else last
            folder = RunFolder(RUNS / f"{name}-{next(numbers)}")
        return last if resume and last.is_used else folder

    @property
    def recipe(self) -> Path:
        return self.path / "recipe.yaml"

    @property
    def checkpoint(self) -> Path:
        return self.path / CHECKPOINT_NAME

    @property
    def policy(self) -> Path:
        return self.path / POLICY_NAME

    @property
    def opponent(self) -> Path:
        """The other side's policy, where both learn."""
        return self.path / "opponent.onnx"

    @property
    def ratings(self) -> Path:
        return self.path / "ratings.json"

    @property
    def scores(self) -> Path:
        """What a sweep measured."""
        return self.path / "scores.json"

    @property
    def is_used(self) -> bool:
        return self.checkpoint.exists() or self.policy.exists()

    def strays(self) -> list[Path]:
        """What a new run here would write over, or take for its own."""
        folders = [self.path / name for name in (POOL_FOLDER, EXPERIENCE_FOLDER)]
        files = [self.recipe, self.opponent, self.ratings, *map(previous, (self.policy, self.opponent))]
        return [path for path in files if path.exists()] + [path for path in folders if any(path.glob("*.pt"))]

    def require_free(self, recipe: Path | None = None) -> None:
        """For a new run. The file of its `recipe` may be the folder's own, and is then left as it is."""
        if self.is_used:
            raise RondoError(
                f"{self.path} already holds a run; choose another --out, or go on with `rondo train --resume`"
            )
        for path in self.strays():
            if not (path == self.recipe and self.is_its_recipe(recipe)):
                raise RondoError(f"{path} would be overwritten by the run; choose another --out, or move it away")

    def is_its_recipe(self, path: Path | None) -> bool:
        return path is not None and self.recipe.exists() and self.recipe.samefile(path)

    def resume_command(self) -> str:
        return shlex.join(["rondo", "train", str(self.recipe), "--out", str(self.path), "--resume"])

    def set_exports_aside(self) -> None:
        """The checkpoint is about to be newer. They are kept until `drop_previous`, under names that say so."""
        for path in (self.policy, self.opponent):
            if path.exists():
                path.replace(previous(path))

    def drop_previous(self) -> None:
        for path in (self.policy, self.opponent):
            if path.exists():
                previous(path).unlink(missing_ok=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other trainers out. The operating system lets go of the lock if we are killed."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / ".lock").acquire(blocking=False)
        except Timeout:
            raise RondoError(f"another process is training in {self.path}; stop it, or choose another --out") from None
        with lock:
            own = (self.recipe, self.checkpoint, self.policy, self.opponent, self.ratings)
            patterns = [f".{path.stem}.*.draft{path.suffix}" for path in own]
            for pattern in (
                *patterns,
                ".*.draft.probe",
                f"{POOL_FOLDER}/.*.draft.pt",
                f"{EXPERIENCE_FOLDER}/.*.draft.pt",
            ):
                for draft in self.path.glob(pattern):  # Left by a run that was killed as it wrote.
                    draft.unlink()
            yield


def previous(policy: Path) -> Path:
    """Where an export waits while its run trains on."""
    return policy.with_suffix(f".previous{policy.suffix}")


def policy_path(name: str, *others: str) -> Path:
    """Of a shipped policy, a run folder or a file. `others` are the further names that the user could have meant."""
    path = shipped_policies().get(name, Path(name))
    if not path.exists():
        names = ", ".join([*others, *shipped_policies()])
        raise RondoError(f"there is no policy '{name}'; name a file, a run folder, or one of {names}")
    return _current_policy(RunFolder(path)) if path.is_dir() else path


def _current_policy(run: RunFolder) -> Path:
    export = shlex.join(["rondo", "export", str(run.path), "-o", str(run.policy)])
    if not run.policy.exists():
        raise RondoError(f"{run.path} has no {run.policy.name}; for an unfinished run, `{export}`")
    if _trained_past_its_policy(run):
        raise RondoError(f"{run.policy} is older than the run's checkpoint; name that file itself, or `{export}`")
    return run.policy


def _trained_past_its_policy(run: RunFolder) -> bool:
    """As when a folder was copied in the midst of a run."""
    if not run.checkpoint.exists():
        return False
    from rondo_core.policy_file import PolicyFile
    from rondo_policies.checkpoint import Checkpoint

    exported = PolicyFile(run.policy).spec.provenance.samples
    try:
        return Checkpoint.load(run.checkpoint).provenance.samples > exported
    except RondoError:  # The policy is then all that is left.
        return False
