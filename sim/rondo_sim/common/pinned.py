"""A Python environment of its own, for a library whose pins clash with Rondo's."""

import hashlib
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path
from uv import find_uv_bin

from rondo_core.errors import RondoError

START = "import runpy, sys; sys.path.append(sys.argv.pop(1)); runpy.run_module('worker', run_name='__main__')"


@dataclass(frozen=True)
class PinnedEnvironment:
    name: str
    title: str
    python_version: str
    worker: Path
    """The package that runs there, which holds the pins in `requirements.txt`."""

    @property
    def variable(self) -> str:
        return f"RONDO_{self.name.upper()}_PYTHON"

    def folder(self) -> Path:
        """Named after the pins, so that a release with others makes its own."""
        cache = Path(os.environ.get("RONDO_CACHE") or user_cache_path("rondo")).expanduser().absolute()
        pins = (self.worker / "requirements.txt").read_bytes()
        return cache / f"{self.name}-{hashlib.sha256(pins).hexdigest()[:12]}"

    def own_python(self) -> Path | None:
        """The user's interpreter, if they have named one."""
        if not (own := os.environ.get(self.variable)):
            return None
        if not Path(own).is_file():
            raise RondoError(f"{self.variable} names {own}, which is not a file")
        return Path(own).absolute()

    def python(self) -> Path | None:
        """The user's interpreter, or else ours if it is installed."""
        ours = self.folder() / "bin" / "python"
        return self.own_python() or (ours if ours.exists() and (self.folder() / ".installed").exists() else None)

    def install(self) -> Path:
        """The interpreter, after installing the environment if need be."""
        if python := self.python():
            return python
        self.folder().parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder().with_suffix(".lock")):
            return self.python() or self._install()

    def command(self, python: Path) -> list[str]:
        """Runs the worker, which sees nothing else of Rondo's."""
        return [str(python), "-I", "-c", START, str(self.worker.parent)]

    def _install(self) -> Path:
        folder, requirements = self.folder(), self.worker / "requirements.txt"
        print(
            f"Installing {self.title} in {folder}, once. This downloads the packages in {requirements} from PyPI, "
            f"and Python {self.python_version} if there is none: about 3 GB with torch, less what uv has cached. "
            "RONDO_CACHE chooses another folder.",
            file=sys.stderr,
        )
        for arguments in (
            ["venv", "--quiet", "--no-project", "--allow-existing", "--python", self.python_version, folder],
            ["pip", "sync", "--python", folder, requirements],
        ):
            if subprocess.run([find_uv_bin(), *map(str, arguments)], stdout=subprocess.DEVNULL).returncode:
                raise RondoError(
                    f"uv could not install {self.title} in {folder}, for the reason above; mend it and retry"
                )
        (folder / ".installed").touch()
        return folder / "bin" / "python"
