"""The public functions that need no simulator. Each imports what is heavy only when it runs."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rondo_core.errors import RondoError

if TYPE_CHECKING:
    import numpy as np

    from rondo_core.policy_file import PolicyFile


class Policy:
    """A policy file in ONNX Runtime, from `load_policy`. It keeps no state, and has no guard."""

    def __init__(self, file: PolicyFile) -> None:
        self._file = file

    @property
    def metadata(self) -> dict[str, Any]:
        """The file's description of itself: its robot, rate, inputs, outputs, limits and provenance."""
        return self._file.spec.model_dump(mode="json")

    def act(self, readings: Mapping[str, Any], memory: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """From readings and memory, each `[robot, ...]`, to commands and the next memory. None is a blank memory.

        A twist is slowed to what the real robot's wheels accept. That of an evader that trained with faster
        motors is not: it is an opponent for simulation, and only the guard holds it to the real robot's limit.
        A policy with a camera plays blue, unless it is given a `side`.
        """
        import numpy as np

        from rondo_core.camera import IMAGE
        from rondo_core.readings import SIDE

        file, arrays = self._file, {}
        if IMAGE in readings:
            readings = {SIDE.name: np.zeros((len(np.atleast_1d(readings[IMAGE])), len(SIDE.columns))), **readings}
        for signal in file.spec.readings:
            if signal.name not in readings:
                names = ", ".join(each.name for each in file.spec.readings)
                raise RondoError(f"the reading '{signal.name}' is missing; {file.path} reads {names}")
            arrays[signal.name] = values = np.asarray(readings[signal.name])
            if signal.dtype == "uint8" and values.dtype != np.uint8:
                raise RondoError(f"'{signal.name}' should be uint8, and is {values.dtype}")
        robots = len(np.atleast_1d(next(iter(arrays.values()))))
        arrays["memory"] = file.blank_memory(robots) if memory is None else np.asarray(memory, np.float32)
        for signal in file.spec.inputs:
            shape, expected = arrays[signal.name].shape, (robots, *signal.shape)
            if len(shape) != len(expected) or any(
                want not in (None, got) for got, want in zip(shape, expected, strict=True)
            ):
                axes = ", ".join(["robots", *("any" if size is None else str(size) for size in signal.shape)])
                raise RondoError(f"'{signal.name}' should have the shape ({axes}), and has {shape}")
        commands, memory = file.run(arrays, arrays["memory"])
        if not file.spec.sped_up:
            shirts = arrays["shirt"][:, 0].astype(int).clip(min=0) if file.spec.bodies else np.zeros(robots, int)
            for shirt in np.unique(shirts):
                if wheels := file.spec.for_shirt(shirt).limits.wheels:
                    commands[shirts == shirt] = wheels.slow(commands[shirts == shirt])
        return commands, memory


def load_policy(policy: str | os.PathLike[str]) -> Policy:
    """Open a policy file."""
    from rondo_core.policy_file import PolicyFile

    return Policy(PolicyFile(Path(policy)))


def read_log(log: str | os.PathLike[str]) -> dict[str, Any]:
    """A match log as dicts, lists and numpy arrays. One that is cut or damaged gives all that can be read."""
    from rondo_core.log import plain, reader

    return plain.as_plain(reader.read_log(Path(log)))
