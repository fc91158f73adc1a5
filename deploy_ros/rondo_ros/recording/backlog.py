"""Work that must never hold up control, done in order on a thread of its own."""

import queue
import threading
from collections.abc import Callable

MOST_WAITING = 2_000
FINISH_SECONDS = 2.0


class Backlog:
    def __init__(self) -> None:
        self.dropped = 0
        self._jobs: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        # A daemon, so that a disk that never answers cannot keep the process alive.
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def add(self, job: Callable[[], object], essential: bool = False) -> None:
        """Never waits. While too much is waiting, a job that is not essential is dropped, and counted."""
        if essential or self._jobs.qsize() < MOST_WAITING:
            self._jobs.put(job)
        else:
            self.dropped += 1

    def finish(self) -> None:
        self._jobs.put(None)
        self._thread.join(FINISH_SECONDS)

    def _work(self) -> None:
        while job := self._jobs.get():
            job()
