"""The `isaac` backend: Isaac Lab on Newton.

Isaac Lab pins another Python, MuJoCo and torch than Rondo's, so it has an environment of its own. `interpreter` moves
a whole job there, where games and learning share the scene's tensors. From any other Python, a child steps the scene.
"""

from importlib.util import find_spec
from pathlib import Path

from rondo_core.errors import RondoError
from rondo_sim.common.pinned import PinnedEnvironment

ISAAC_LAB = PinnedEnvironment("isaac", "Isaac Lab 3.0", "3.12", Path(__file__).parent / "worker")


def is_here() -> bool:
    """Whether this very interpreter has Isaac Lab."""
    return find_spec("isaaclab") is not None


def python() -> Path:
    """The interpreter that has Isaac Lab. A run never installs one."""
    if not (found := ISAAC_LAB.python()):
        raise RondoError(
            f"--backend: isaac is not installed; `python -m {__name__}` downloads it (3 GB), or name the Python of "
            f"your own Isaac Lab 3.0 in {ISAAC_LAB.variable}"
        )
    return found
