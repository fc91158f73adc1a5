"""Installs Isaac Lab's environment, and prints its interpreter."""

import sys

from rondo_core.errors import RondoError
from rondo_sim.backends.isaac import ISAAC_LAB

if __name__ == "__main__":
    try:
        print(ISAAC_LAB.install())
    except RondoError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
