"""The `isaac` backend: Isaac Lab on Newton, in a process of its own.

Isaac Lab pins another Python, MuJoCo and torch than Rondo's, and holds one simulation in a process. So `worker` runs
in Isaac Lab's environment and only steps, and games and learning stay here.
"""

from pathlib import Path

from rondo_core.errors import RondoError
from rondo_sim.common.pinned import PinnedEnvironment

ISAAC_LAB = PinnedEnvironment("isaac", "Isaac Lab 3.0", "3.12", Path(__file__).parent / "worker")


def python() -> Path:
    """The interpreter that has Isaac Lab. A run never installs one."""
    if not (found := ISAAC_LAB.python()):
        raise RondoError(
            f"--backend: isaac is not installed; `python -m {__name__}` downloads it (3 GB), or name the Python of "
            f"your own Isaac Lab 3.0 in {ISAAC_LAB.variable}"
        )
    return found
