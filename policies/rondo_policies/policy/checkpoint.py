"""A checkpoint: all that a run needs to go on, or to be exported. A league's snapshot is one with the weights alone."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from rondo_core.policy_file import Provenance
from rondo_core.rules import Team
from rondo_core.settings import Settings, validate
from rondo_policies.common.tensor_file import load_tensors, save_tensors


class Checkpoint(Settings):
    format_version: Literal[1] = 1
    provenance: Provenance
    """The recipe, and the cost so far, with that of the runs it built on."""
    policies: dict[Team, dict[str, Any]] = Field(min_length=1)
    """The weights of each side that learns. The recipe's own team comes first."""
    minutes: float = 0.0
    """Of this run alone."""
    deadline: float | None = None
    """The run ends at this many minutes or, if None, at the recipe's number of samples."""
    trainer: dict[str, Any] = Field(default_factory=dict)

    def save(self, path: Path) -> None:
        tensors = {"policies": self.policies, "trainer": self.trainer}
        save_tensors(self.model_dump(mode="json", exclude=set(tensors)) | tensors, path)

    @staticmethod
    def load(path: Path) -> "Checkpoint":
        return validate(Checkpoint, load_tensors(path, "a checkpoint", version=1), path)
