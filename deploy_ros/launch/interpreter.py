"""Finds the Python that has Rondo, and puts questions to `rondo_ros.planner` there."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

CHOICE = "RONDO_PYTHON"
"""The environment variable that names a Python. No other is then tried."""


def ask_planner(executables: Path, **request: Any) -> tuple[str, Any]:
    """The first Python that can serve the request, and its answer. `executables` is the workspace's lib/rondo_ros."""
    planner, failures = executables / "planner", []
    if not planner.is_file():
        raise RuntimeError(f"there is no {planner}; build the workspace again")
    for python in candidates(planner):
        try:
            run = subprocess.run(
                [python, planner], input=json.dumps(request), capture_output=True, text=True, errors="replace"
            )
        except OSError as error:
            failures.append(f"{python}: {error.strerror}")
            continue
        if run.returncode == -signal.SIGINT:
            raise RuntimeError("interrupted before any node started")
        if run.returncode != 0 or not run.stdout:
            failures.append(f"{python}: {_last_line(run.stderr) or f'no answer, and exit code {run.returncode}'}")
            continue
        sys.stderr.write(run.stderr)
        reply = json.loads(_last_line(run.stdout))
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return python, reply["answer"]
    raise RuntimeError(
        f"found no Python that has Rondo and ROS; activate the environment that has Rondo, or set {CHOICE} to its "
        "python. To make one, `pip install .` in Rondo's folder, or on a robot `pip install -r core/requirements.txt`. "
        "Tried:" + "".join(f"\n    {failure}" for failure in failures)
    )


def candidates(planner: Path) -> list[str]:
    """The likeliest first. Links are not followed, since a virtual environment's python is one to the system's."""
    if chosen := os.environ.get(CHOICE):
        return [str(Path(chosen).expanduser())]
    activated = [Path(os.environ[name]) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(name)]
    # `make setup` makes a .venv in the checkout, and that is where colcon is run.
    checkouts = [folder for folder in planner.parents if (folder / "deploy_ros" / "package.xml").is_file()]
    pythons = [
        *(str(environment / "bin" / "python") for environment in activated),
        _built_with(planner),
        *(str(checkout / ".venv" / "bin" / "python") for checkout in checkouts[:1]),
        "python3",
        sys.executable,
    ]
    return list(dict.fromkeys(filter(None, map(shutil.which, pythons))))


def _built_with(script: Path) -> str:
    """The Python in a script's first line. The kernel cannot start one whose path has a space."""
    return os.fsdecode(script.read_bytes().partition(b"\n")[0]).removeprefix("#!").strip().strip('"')


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]
