"""nerfstudio's own Python environment, made on first use, and the jobs that run in it."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path
from uv import find_uv_bin

from rondo_calibration.room.progress import progress_bar
from rondo_core.errors import RondoError

REQUIREMENTS = Path(__file__).parent / "worker" / "requirements.txt"
START = "import runpy, sys; sys.path.append(sys.argv.pop(1)); runpy.run_module('worker', run_name='__main__')"


def folder() -> Path:
    """Named after the pins, so that a release with others makes its own."""
    cache = Path(os.environ.get("RONDO_CACHE") or user_cache_path("rondo")).expanduser().absolute()
    return cache / f"nerfstudio-{hashlib.sha256(REQUIREMENTS.read_bytes()).hexdigest()[:12]}"


def is_installed() -> bool:
    return (folder() / ".installed").exists() and (folder() / "bin" / "python").exists()


def own_python() -> Path | None:
    """The user's interpreter, if they have named one."""
    if not (own := os.environ.get("RONDO_NERFSTUDIO_PYTHON")):
        return None
    if not Path(own).is_file():
        raise RondoError(f"RONDO_NERFSTUDIO_PYTHON names {own}, which is not a file")
    return Path(own)


def python() -> Path:
    """The interpreter that has nerfstudio, after installing it if need be."""
    if own := own_python():
        return own
    folder().parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder().with_suffix(".lock")):
        if not is_installed():
            _install()
    return folder() / "bin" / "python"


def run_job(title: str, work: str, device: str | None, **job: Any) -> dict[str, Any]:
    """Run `worker.WORK(**job)` under a progress bar, and return its last report."""
    job |= {"work": work, "device": device}
    command = [str(python()), "-I", "-c", START, str(Path(__file__).parent), json.dumps(job, default=str)]
    report: dict[str, Any] = {}
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as worker,
        progress_bar(title) as bar,
    ):
        try:
            # A native library, or a script that wraps the interpreter, may print there too.
            for report in (json.loads(line) for line in worker.stdout or () if line.startswith('{"')):
                if "refusal" in report:
                    raise RondoError(report["refusal"])
                if "psnr" in report:
                    bar.set_postfix_str(f"step {report['steps']}, {report['psnr']:.1f} dB", refresh=False)
                bar.update(report["progress"] - bar.n)
            status = worker.wait()
        finally:
            worker.kill()
        if status:
            log.seek(0)
            raise RondoError(f"nerfstudio stopped with status {status}:\n{''.join(log.readlines()[-12:]).rstrip()}")
    return report


def _install() -> None:
    print(
        f"Installing nerfstudio 1.1.5 in {folder()}, once. This downloads the packages in {REQUIREMENTS} from PyPI, "
        "and Python 3.11 if there is none: about 3 GB with torch, less what uv has cached. "
        "RONDO_CACHE chooses another folder.",
        file=sys.stderr,
    )
    for arguments in (
        ["venv", "--quiet", "--no-project", "--allow-existing", "--python", "3.11", folder()],
        ["pip", "sync", "--python", folder(), REQUIREMENTS],
    ):
        if subprocess.run([find_uv_bin(), *map(str, arguments)], stdout=subprocess.DEVNULL).returncode:
            raise RondoError(f"uv could not install nerfstudio in {folder()}, for the reason above; mend it and retry")
    (folder() / ".installed").touch()


if __name__ == "__main__":
    print(python())
