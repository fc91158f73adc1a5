"""Where a training run keeps its files."""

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
        while folder.is_used:
            last, folder = folder, RunFolder(RUNS / f"{name}-{next(numbers)}")
        return last if resume else folder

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

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other trainers out. The operating system lets go of the lock if we are killed."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / ".lock").acquire(blocking=False)
        except Timeout:
            raise RondoError(f"another process is training in {self.path}; stop it, or choose another --out") from None
        with lock:
            for folder in (self.path, self.path / POOL_FOLDER, self.path / EXPERIENCE_FOLDER):
                for draft in folder.glob(".*.draft.*"):  # Left by a run that was killed as it wrote.
                    draft.unlink()
            yield


def policy_path(name: str, *others: str) -> Path:
    """Of a shipped policy, a run folder or a file. `others` are the further names that the user could have meant."""
    path = shipped_policies().get(name, Path(name))
    if not path.exists():
        names = ", ".join([*others, *shipped_policies()])
        raise RondoError(f"there is no policy '{name}'; name a file, a run folder, or one of {names}")
    if path.is_dir():
        path = RunFolder(path).policy
        if not path.exists():
            raise RondoError(f"{name} has no {path.name}; for an unfinished run, `rondo export {name} -o {path}`")
    return path
