"""The cores that a process may use."""

import os

import psutil


def cores() -> int:
    """Those that this process may run on, which `taskset` or a scheduler can narrow, and ranks share out."""
    process = psutil.Process()
    allowed = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1
    return max(1, allowed // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))
