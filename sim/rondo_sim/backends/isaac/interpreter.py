"""Moving a whole job into Isaac Lab's interpreter, so that no step of it crosses a pipe."""

import json
import os
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from rondo_core.errors import RondoError
from rondo_sim.backends import isaac

NEEDS = isaac.ISAAC_LAB.worker / "rondo.txt"
LIST_UNMET = """
import sys
from importlib.metadata import distributions
from importlib.util import find_spec

if not find_spec("isaaclab"):
    sys.exit("it finds no isaaclab")
from packaging.requirements import Requirement

for need in map(Requirement, sys.argv[1:]):
    found = next(iter(distributions(name=need.name)), None)
    if not (found and need.specifier.contains(found.version, prereleases=True)):
        print(need)
"""


def command(arguments: Sequence[str]) -> list[str]:
    """What runs `python ARGUMENTS` there: `-m MODULE` or a script, and its own."""
    standard = Path(sysconfig.get_path("stdlib"))
    folders = [Path(each).absolute() for each in sys.path]
    lent = [str(each) for each in folders if each != standard and each != standard / "lib-dynload"]
    return [str(isaac.python()), "-I", str(Path(__file__).with_name("borrow.py")), json.dumps(lent), *arguments]


def unmet() -> list[str]:
    """What Rondo needs, and the user's own Isaac Lab lacks."""
    if not (python := isaac.ISAAC_LAB.own_python()):
        return []
    needs = [line for line in NEEDS.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
    listed = subprocess.run([python, "-I", "-c", LIST_UNMET, *needs], capture_output=True, text=True)
    if listed.returncode:
        cause = listed.stderr.strip().rpartition("\n")[-1] or f"it stopped with status {listed.returncode}"
        raise RondoError(f"{isaac.ISAAC_LAB.variable} should name the Python of an Isaac Lab 3.0, but {cause}")
    return listed.stdout.split()


def hand_over(arguments: Sequence[str]) -> None:
    """Become that job, with this process's id, signals and streams. It returns if the job has to stay here."""
    if isaac.is_here():
        return
    if lacking := unmet():
        print(
            f"{isaac.python()} lacks {', '.join(lacking)}, so only the physics runs there, and every step crosses a "
            f"pipe. To run all of Rondo there: {isaac.python()} -m pip install -r {NEEDS}",
            file=sys.stderr,
        )
        return
    if isaac.python() == Path(sys.executable):
        raise RondoError(f"{sys.prefix} has lost Isaac Lab; remove that folder, and install it anew")
    job = command(arguments)
    sys.stdout.flush()
    sys.stderr.flush()
    os.execv(job[0], job)
