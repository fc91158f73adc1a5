"""The cores that a process may use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

_sharers = 1


def cores() -> int:
    """Those that this process may run on, which `taskset` or a scheduler can narrow, and ranks share out."""
    process = psutil.Process()
    allowed = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1
    return max(1, allowed // _sharers // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))


@contextmanager
def sharing_cores(processes: int) -> Iterator[None]:
    global _sharers
    _sharers = processes
    try:
        yield
    finally:
        _sharers = 1
