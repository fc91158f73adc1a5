"""Child processes that end with their parent, even if that is killed.

This file is also the watcher: a process that waits for the parent's end of a pipe to close, and then ends the child.
"""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

REPEAT_SECONDS = 0.2


@contextmanager
def tethered(child: subprocess.Popen) -> Iterator[None]:
    """The child gets SIGTERM if the block is left while it runs, or if this process dies within the block."""
    command = [sys.executable, "-P", __file__, str(child.pid)]
    # In a session of its own, or a signal to the whole job would end the watcher too.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True) as watcher:
        try:
            yield
        finally:
            if child.poll() is not None:
                watcher.kill()


def _watch(pid: int) -> None:
    child = psutil.Process(pid)  # It is never confused with a later process of the same number.
    sys.stdin.read()
    descendants = child.children(recursive=True)
    # A trainer answers the first signal by saving, for which it may need its own children.
    while child.is_running() and child.status() != psutil.STATUS_ZOMBIE:
        with suppress(psutil.NoSuchProcess):
            child.terminate()
        time.sleep(REPEAT_SECONDS)
    for descendant in descendants:
        with suppress(psutil.NoSuchProcess):
            descendant.terminate()


if __name__ == "__main__":
    with suppress(psutil.NoSuchProcess):
        _watch(int(sys.argv[1]))
