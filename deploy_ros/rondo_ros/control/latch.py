"""An emergency stop's latch, which outlives its node: an empty file that is there until the stop is released."""

import os
import threading
from contextlib import suppress
from pathlib import Path

from rondo_ros.recording.backlog import Backlog


def latch_paths(name: str, simulated: bool) -> tuple[Path, Path]:
    """In ROS's home, and in the temporary folder for when that cannot be written.

    A name means one robot within a ROS domain, so each domain has its own latches. So has simulated time.
    """
    home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()
    domain = int(os.environ.get("ROS_DOMAIN_ID") or 0)
    tail = Path(f"domain-{domain}-simulated" if simulated else f"domain-{domain}") / name
    # Not `tempfile.gettempdir`, which passes over a folder whose disk is full, and would miss a latch in it.
    temporary = Path(os.environ.get("TMPDIR") or "/tmp")
    return home / "rondo" / tail, temporary / f"rondo-{os.getuid()}" / tail


class Latch:
    """It changes at once, and the disk follows on a thread of its own."""

    def __init__(self, path: Path, spare: Path) -> None:
        self._path, self._spare = path, spare
        self.latched = os.path.lexists(path) or os.path.lexists(spare)
        self.problem: str | None = None
        """Why a restart or a reboot would not find the latch as it is now."""
        self._backlog = Backlog()
        self._backlog.add(self._prepare)

    def set(self, latched: bool) -> None:
        """Even if it is so already, since another node may have changed the file."""
        changed, self.latched = latched != self.latched, latched
        self._backlog.add(self._store if latched else self._clear, essential=changed)

    def wait(self, seconds: float) -> None:
        """Until the disk has caught up, but no longer than this."""
        done = threading.Event()
        self._backlog.add(done.set, essential=True)
        done.wait(seconds)

    def close(self) -> None:
        self._backlog.finish()

    def _prepare(self) -> None:
        """A folder takes room, and an empty file next to none, so a disk that fills up later can still latch."""
        with suppress(OSError):  # `_store` tries again, and reports it.
            self._path.parent.mkdir(parents=True, exist_ok=True)

    def _store(self) -> None:
        try:
            _create(self._path)
            self.problem = None
        except OSError as error:
            lost_by = "a restart"
            with suppress(OSError):
                _create(self._spare)
                lost_by = "a reboot"
            self.problem = f"{lost_by} would release the emergency stop: cannot write {self._path}: {error.strerror}"

    def _clear(self) -> None:
        self.problem = None
        for path in filter(os.path.lexists, (self._path, self._spare)):
            try:
                path.unlink(missing_ok=True)
                _sync(path.parent)
            except OSError as error:
                self.problem = f"a restart would latch the emergency stop again: cannot remove {path}: {error.strerror}"


def _create(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):  # A button may repeat itself many times a second.
        path.touch(exist_ok=False)
        _sync(path.parent)


def _sync(folder: Path) -> None:
    """So that a cut of power, which often follows an emergency stop, does not undo the change."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
