"""VMAS's `simple_tag`, stepped without learning. This runs in the peers' environment."""

from typing import Any

import torch
import vmas
from policies.rondo_policies.common.heap import keep_freed_memory

from benchmarks.speed.tuning import calls_per_second, cores, fastest

SIMPLE_TAG = {"num_adversaries": 3, "num_good_agents": 1, "num_landmarks": 3}
"""As in Rondo's `pursuit`."""


def stepping(worlds: list[int]) -> dict[str, Any]:
    keep_freed_memory()  # As Rondo does.
    return fastest(_rate, ({"worlds": each, "threads": threads} for each in worlds for threads in {1, cores()}))


@torch.inference_mode()
def _rate(worlds: int, threads: int) -> float:
    """World steps a second, with rewards and observations. It is spared resets."""
    torch.set_num_threads(threads)
    env = vmas.make_env("simple_tag", worlds, seed=0, **SIMPLE_TAG)
    return worlds * calls_per_second(lambda: env.step(env.get_random_actions()), warm_up=2)
