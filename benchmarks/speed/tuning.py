"""Each side runs at the best of several settings, since which is best depends on the machine."""

import gc
import os
import time
from collections.abc import Callable, Iterable
from typing import Any

SECONDS = 2.0
"""For which each setting of a stepping rate is timed."""


def cores() -> int:
    return len(os.sched_getaffinity(0))


def fastest(rate: Callable[..., float], settings: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """The best `rate` with its settings, and under `tried` those of all."""
    tried = []
    for each in settings:
        tried.append(each | {"rate": rate(**each)})
        gc.collect()
    return max(tried, key=lambda each: each["rate"]) | {"tried": tried}


def calls_per_second(call: Callable[[], object], warm_up: int) -> float:
    for _ in range(warm_up):
        call()
    began, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - began) < SECONDS:
        call()
        calls += 1
    return calls / elapsed
