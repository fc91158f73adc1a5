"""What a check runs on, and how it says what it found."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import TypeVar

import torch
from torch import Tensor

from rondo_sim.backends import Compute

Record = TypeVar("Record")


class Skipped(Exception):
    """The machine lacks something that the check needs."""


@dataclass(frozen=True)
class Bench:
    device: str
    worlds: int
    """For the timings."""

    @property
    def on_gpu(self) -> bool:
        return self.device != "cpu"

    def warp(self) -> Compute:
        if not (find_spec("warp") and find_spec("mujoco_warp")):
            raise Skipped("Warp is not installed; `pip install mujoco-warp`")
        return Compute("warp", self.device)

    def moved(self, record: Record) -> Record:
        """A dataclass of tensors, on the device."""
        return replace(record, **{name: values.to(self.device) for name, values in vars(record).items()})

    def seconds(self, call: Callable[[], object], times: int = 1) -> float:
        """For one call, until the device has finished it."""
        wait = torch.get_device_module(self.device).synchronize
        wait(self.device)
        began = time.perf_counter()
        for _ in range(times):
            call()
        wait(self.device)
        return (time.perf_counter() - began) / times


def gap(found: Tensor, expected: Tensor, allowed: float, what: str) -> float:
    """The largest difference, which must be within `allowed`. A NaN never is."""
    largest = float((found.cpu() - expected.cpu()).abs().max())
    assert largest <= allowed, f"{what} differ by {largest:.2g}, and {allowed:g} is allowed"
    return largest
