"""One run of a sweep. It is trained and scored in processes of its own, so that its failure is no other's."""

import json
import signal
import subprocess
import sys
from pathlib import Path
from threading import Event
from typing import Any, Literal

from rondo_core.atomic import write_text
from rondo_core.errors import RondoError
from rondo_core.settings import Settings, write_yaml
from rondo_launch.runs.folder import RunFolder
from rondo_launch.runs.sweep.grid import Variant
from rondo_policies.policy.checkpoint import Checkpoint
from rondo_sim.backends import Compute
from rondo_sim.common.tether import tethered


class Scored(Settings):
    format_version: Literal[1] = 1
    episodes: int
    figures: dict[str, float | None]
    """Those of `rondo eval`, and the `samples` and `minutes` of training."""


class Trial:
    def __init__(self, variant: Variant, seed: int, out: Path, episodes: int, compute: Compute) -> None:
        self.variant, self.seed, self.folder = variant, seed, RunFolder(out / variant.name / f"seed-{seed}")
        self._episodes, self._compute = episodes, [f"--backend={compute.backend}", f"--device={compute.device}"]
        self._recipe = RunFolder(out / variant.name).recipe
        self.failure: str | None = None
        try:
            scored = Scored.model_validate_json(self.folder.scores.read_bytes())
        except (OSError, ValueError):  # Scores can always be made again.
            scored = None
        self.scores = scored.figures if scored and scored.episodes == episodes else None

    def complete(self, stopping: Event) -> None:
        """Train what is left, and score it. Without scores afterwards it was stopped, or `failure` says why."""
        try:
            cost = self._train(stopping)
            self.scores = self._score(stopping, cost)
        except (RondoError, OSError) as error:
            self.failure = None if stopping.is_set() else str(error)

    def _train(self, stopping: Event) -> dict[str, float]:
        variant, folder = self.variant, self.folder
        # A run that goes on keeps its own deadline, which --minutes would move.
        timed = [f"--minutes={variant.minutes}"] if variant.minutes else []
        write_yaml(self._recipe, variant.recipe)
        own = [f"--out={folder.path}", f"--seed={self.seed}", *(["--resume"] if folder.is_used else timed)]
        rondo(["train", *own, *self._compute, "--", str(self._recipe)], stopping)
        saved = Checkpoint.load(folder.checkpoint)
        budget = variant.recipe.training.samples
        if saved.minutes < saved.deadline if saved.deadline else saved.trainer["samples"] < budget:
            raise RondoError("`rondo train` was stopped before its end")
        return {"samples": saved.provenance.samples, "minutes": saved.provenance.minutes}

    def _score(self, stopping: Event, cost: dict[str, float]) -> dict[str, float | None]:
        folder, own = self.folder, [f"--episodes={self._episodes}", "--json", *self._compute]
        scores: dict[str, Any] = json.loads(
            rondo(["eval", f"--policy={folder.policy}", *own, "--", str(self._recipe)], stopping)
        )
        del scores["win_rate_ci95"], scores["episodes"]
        scored = Scored(episodes=self._episodes, figures=scores | cost)
        write_text(folder.scores, scored.model_dump_json(indent=1))
        return scored.figures


def rondo(arguments: list[str], stopping: Event) -> str:
    """The command's output. Its progress and its errors go where ours do."""
    if stopping.is_set():
        raise RondoError("the sweep was stopped")
    command = [sys.executable, "-P", "-m", "rondo_launch", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process, tethered(process):
        while True:
            try:
                output, _ = process.communicate(timeout=0.2)
                break
            except subprocess.TimeoutExpired:
                if stopping.is_set():  # Training saves before it lets this end it.
                    process.terminate()
    if process.returncode == -signal.SIGKILL:
        raise RondoError(f"`rondo {arguments[0]}` was killed, as when memory runs out; if so, lower training.worlds")
    if process.returncode:
        raise RondoError(f"`rondo {arguments[0]}` exited with {process.returncode}; its message is above")
    return output
