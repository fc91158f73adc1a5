"""Installs Isaac Lab's environment, and prints its interpreter. Given a script or `-m MODULE`, it runs that there."""

import os
import sys

from rondo_core.errors import RondoError
from rondo_sim.backends.isaac import ISAAC_LAB, interpreter


def main(arguments: list[str]) -> None:
    if not arguments:
        print(ISAAC_LAB.install())
        return
    if lacking := interpreter.unmet():
        raise RondoError(f"{ISAAC_LAB.python()} lacks {', '.join(lacking)}; install {interpreter.NEEDS} there with pip")
    job = interpreter.command(arguments)
    os.execv(job[0], job)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except RondoError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
