"""The process that runs `worker`, and the messages to and from it."""

import pickle
import re
import signal
import subprocess
import tempfile
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from rondo_core.errors import RondoError
from rondo_sim.backends import isaac
from rondo_sim.common.tether import tethered

OUT_OF_MEMORY = re.compile(r"out of memory|MemoryError|failed to allocate", re.IGNORECASE)


class Worker:
    """It ends with this object. Pickles travel only through the pipes to this, our own child."""

    def __init__(self) -> None:
        command = isaac.ISAAC_LAB.command(isaac.python())
        with ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="rondo-isaac-"))
            self._log = stack.enter_context((Path(folder) / "log").open("a+", encoding="utf-8", errors="replace"))
            pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._log}
            # In a session of its own, or Ctrl-C would end it under a run that still has a checkpoint to write.
            self._process = subprocess.Popen(command, cwd=folder, start_new_session=True, **pipes)
            stack.enter_context(tethered(self._process))
            stack.callback(self._process.communicate)
            stack.callback(self._process.kill)
            weakref.finalize(self, stack.pop_all().close)

    def ask(self, **request: Any) -> Any:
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
