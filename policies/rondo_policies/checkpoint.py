"""A checkpoint: all that a run needs to go on, or to be exported. It holds tensors and plain values, never code."""

import zipfile
from pathlib import Path
from typing import Any, Literal

import torch

from rondo_core.atomic import replacing
from rondo_core.errors import RondoError
from rondo_core.policy_file import Provenance
from rondo_core.settings import Settings, check_version, validate


class Checkpoint(Settings):
    format_version: Literal[1] = 1
    provenance: Provenance
    """The recipe, and the cost so far."""
    deadline: float | None
    """The run ends at this many minutes in all or, if None, at the recipe's number of samples."""
    learner: dict[str, Any]

    @property
    def student(self) -> dict[str, torch.Tensor]:
        """The weights of the part that is exported."""
        actor, prefix = self.learner["actor_state_dict"], "student."
        return {name.removeprefix(prefix): value for name, value in actor.items() if name.startswith(prefix)}

    def save(self, path: Path) -> None:
        with replacing(path) as draft, draft.open("wb") as file:
            torch.save({**self.model_dump(mode="json", exclude={"learner"}), "learner": self.learner}, file)

    @staticmethod
    def load(path: Path) -> "Checkpoint":
        with path.open("rb") as file:
            try:
                # torch reads past a wrong checksum, and would hand us the damaged weights.
                if member := zipfile.ZipFile(file).testzip():
                    raise zipfile.BadZipFile(member)
                file.seek(0)
                values = torch.load(file, map_location="cpu", weights_only=True)
            except Exception:  # Damage surfaces as whatever the zip reader or the unpickler happens to raise.
                raise RondoError(f"{path} is damaged, or is not a checkpoint; restore it from a copy") from None
        check_version(values, 1, path)
        return validate(Checkpoint, values, path)
