"""Where a training run keeps its files."""

import hashlib
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from rondo_assets import shipped_policies
from rondo_core.errors import RondoError
from rondo_policies.common.run_files import CHECKPOINT_NAME, EXPERIENCE_FOLDER, POLICY_NAME, POOL_FOLDER

RUNS = Path("runs")
RECEIPT = ".sha256"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.recipe = path / "recipe.yaml"
        self.checkpoint = path / CHECKPOINT_NAME
        self.policy = path / POLICY_NAME
        self.opponent = path / "opponent.onnx"
        """The other side's policy, where both learn."""
        self.ratings = path / "ratings.json"
        self.scores = path / "scores.json"
        """What a sweep measured."""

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
                names = (previous(path, number) for number in count(1))
                aside = next(name for name in names if not name.exists() or _was_set_aside(name))
                _receipt(aside).write_bytes(_digest(path))
                path.replace(aside)

    def drop_previous(self) -> None:
        """Those that `set_exports_aside` made, and that are still as it left them."""
        for path in (self.policy, self.opponent):
            for receipt in self.path.glob(f".{path.stem}.previous*{RECEIPT}") if path.exists() else ():
                if _was_set_aside(aside := receipt.with_name(receipt.stem[1:])):
                    aside.unlink()
                receipt.unlink()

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
            patterns += [".*.draft.probe", f"{POOL_FOLDER}/.*.draft.pt", f"{EXPERIENCE_FOLDER}/.*.draft.pt"]
            for pattern in patterns:
                for draft in self.path.glob(pattern):  # Left by a run that was killed as it wrote.
                    draft.unlink()
            yield


def previous(policy: Path, number: int = 1) -> Path:
    """Where an export waits while its run trains on. Later numbers are for when the user has taken the name."""
    return policy.with_suffix(f".previous{f'-{number}' if number > 1 else ''}{policy.suffix}")


def _receipt(aside: Path) -> Path:
    """It holds the digest of an export that the run itself set aside."""
    return aside.with_name(f".{aside.name}{RECEIPT}")


def _was_set_aside(path: Path) -> bool:
    return path.is_file() and _receipt(path).exists() and _receipt(path).read_bytes() == _digest(path)


def _digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).hexdigest().encode()


def policy_path(name: str, *others: str) -> Path:
    """Of a shipped policy, a run folder or a file. `others` are the further names that the user could have meant."""
    path = shipped_policies().get(name, Path(name))
    if not path.exists():
        names = ", ".join([*others, *shipped_policies()])
        raise RondoError(f"there is no policy '{name}'; name a file, a run folder, or one of {names}")
    if not path.is_dir():
        return path
    run = RunFolder(path)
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
    from rondo_policies.policy.checkpoint import Checkpoint

    exported = PolicyFile(run.policy).spec.provenance.samples
    try:
        return Checkpoint.load(run.checkpoint).provenance.samples > exported
    except RondoError:  # The policy is then all that is left.
        return False
