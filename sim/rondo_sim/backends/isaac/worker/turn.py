"""Several Isaac Lab simulations in one process, as a run that trains both sides needs."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from threading import RLock
from typing import Any

from isaaclab.physics import PhysicsManager
from isaaclab.sim import SimulationContext
from isaaclab.sim.utils import stage
from isaaclab_newton.physics import NewtonManager

COUNTER = "_callback_id"
"""All simulations share it, since an asset cancels its callbacks by number whenever it is collected."""
BLANK = {
    (owner, name): copy(value)
    for owner in (SimulationContext, PhysicsManager, NewtonManager)
    for name, value in vars(owner).items()
    if not name.startswith(("__", "_abc"))
    and name != COUNTER
    and not isinstance(value, property | classmethod | staticmethod)
}
"""Before any simulation. Plain functions are among them, since some are callbacks that a simulation rebinds."""

_lock = RLock()


class Turn:
    """Isaac Lab keeps its one simulation in class attributes. This holds a set of them, and frees it as it goes."""

    def __init__(self) -> None:
        self._state = {place: copy(value) for place, value in BLANK.items()}
        self._state[stage._context, "stage"] = None

    @contextmanager
    def taken(self) -> Iterator[None]:
        """Within the block, Isaac Lab sees this simulation and no other."""
        with _lock:
            others = _exchange(self._state)
            try:
                yield
            finally:
                self._state = _exchange(others)


def _exchange(state: dict[tuple[Any, str], Any]) -> dict[tuple[Any, str], Any]:
    before = {(owner, name): vars(owner).get(name) for owner, name in state}
    for (owner, name), value in state.items():
        if value is not before[owner, name]:
            setattr(owner, name, value)
    return before
