"""Isaac Lab in a child process, for a caller whose own Python lacks it."""

import os
import pickle
import re
import signal
import subprocess
import tempfile
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from rondo_core.errors import RondoError
from rondo_sim.backends import isaac
from rondo_sim.common.tether import tethered

OUT_OF_MEMORY = re.compile(r"out of memory|MemoryError|failed to allocate", re.IGNORECASE)


class ChildLab:
    """Stands for `worker.lab.Lab`, and ends with this object. Pickles travel only through the pipes to our child."""

    def __init__(self, **scene: Any) -> None:
        command = isaac.ISAAC_LAB.command(isaac.python())
        with ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="rondo-isaac-"))
            self._log = stack.enter_context((Path(folder) / "log").open("a+", encoding="utf-8", errors="replace"))
            # The USD files go there too, so that none is left if the child is killed.
            variables = os.environ | {"TMPDIR": folder}
            pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._log}
            # In a session of its own, or Ctrl-C would end it under a run that still has a checkpoint to write.
            self._process = subprocess.Popen(command, cwd=folder, env=variables, start_new_session=True, **pipes)
            stack.enter_context(tethered(self._process))
            stack.callback(self._process.communicate)
            stack.callback(self._process.kill)
            weakref.finalize(self, stack.pop_all().close)
        self._ask(scene)

    def step(self, qpos: Tensor, qvel: Tensor, mocap_pos: Tensor, controls: Tensor) -> None:
        stepped = self._ask([each.cpu().numpy() for each in (qpos, qvel, mocap_pos, controls)])
        for tensor, values in zip((qpos, qvel), stepped, strict=True):
            tensor.copy_(torch.from_numpy(values))

    def _ask(self, request: object) -> Any:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):
            pickle.dump(request, requests)
            requests.flush()
            if isinstance(reply := pickle.load(replies), str):
                raise RondoError(f"the isaac backend {reply}")
            return reply
        status = self._process.wait()
        self._log.seek(0)
        last_words = "".join(self._log.readlines()[-12:]).rstrip()
        if status == -signal.SIGKILL or OUT_OF_MEMORY.search(last_words):
            raise MemoryError(last_words)
        raise RondoError(f"Isaac Lab stopped with status {status}:\n{last_words}")
