"""Joining the other processes that torchrun has started for the same run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import torch
from torch import distributed

from rondo_core.errors import RondoError
from rondo_policies.common import ranks
from rondo_sim.backends import Compute


@contextmanager
def joined(backend: str | None, device: str | None) -> Iterator[Compute]:
    """Yield what this process computes on. Within the block, only the first rank's output is shown."""
    compute = Compute.choose(backend, device)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield compute
        return
    if compute.device != "cpu":
        compute = replace(compute, device=_own_gpu(device))
        torch.cuda.set_device(compute.device)
    try:
        store, rank, count = next(distributed.rendezvous("env://"))
        # torchrun's store outlives a restart, with the addresses of the ranks that died.
        store = distributed.PrefixStore(f"attempt-{os.environ.get('TORCHELASTIC_RESTART_COUNT')}", store)
        # Beside NCCL, gloo carries the episodes and the decisions, which are on the host.
        carriers = "gloo" if compute.device == "cpu" else "cpu:gloo,cuda:nccl"
        distributed.init_process_group(carriers, store=store, rank=rank, world_size=count)
    except (ValueError, RuntimeError) as error:
        raise RondoError(
            f"WORLD_SIZE asks for several processes, and they cannot meet: {str(error).splitlines()[0]}; start them "
            "with torchrun, and name the network's interface in GLOO_SOCKET_IFNAME"
        ) from None
    if ranks.leads():
        yield compute
    else:
        with Path(os.devnull).open("w", encoding="utf-8") as void, redirect_stdout(void), redirect_stderr(void):
            yield compute
    distributed.destroy_process_group()  # Not after an error, when it could wait for ranks that never come.


def require_same_run(**description: Any) -> None:
    """Ranks with other settings would wait for each other for ever, or average the gradients of two games."""
    first, *others = ranks.gathered(description)
    for rank, theirs in enumerate(others, 1):
        if unlike := [name for name in first if theirs[name] != first[name]]:
            raise RondoError(
                f"ranks 0 and {rank} differ in their {unlike[0]}; give every machine the same command, version of "
                "Rondo and files"
            )


def require_shared(folder: Path) -> None:
    """The first rank writes the snapshots and checkpoints that all of them read."""
    if ranks.count() == 1:
        return
    # A new name, since a network file system remembers for a while that a file was not there.
    with NamedTemporaryFile(dir=folder, prefix=".", suffix=".draft.probe") if ranks.leads() else nullcontext() as probe:
        seen = ranks.gathered((folder / ranks.leaders(Path(probe.name).name if probe else "")).exists())
    if not all(seen):
        raise RondoError(
            f"rank {seen.index(False)} cannot see what rank 0 writes in {folder}; put --out on a file system that all "
            "machines share"
        )


def _own_gpu(asked: str | None) -> str:
    here, present = int(os.environ.get("LOCAL_WORLD_SIZE", 1)), torch.cuda.device_count()
    if not distributed.is_nccl_available():
        raise RondoError("several GPUs need NCCL, which this torch lacks; install its CUDA build for Linux")
    if here > present:
        raise RondoError(
            f"{here} processes need a GPU each, and this machine has {present}; lower torchrun's --nproc-per-node, "
            "or add --device cpu"
        )
    if asked in (None, "cuda"):
        return f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
    if here > 1:
        raise RondoError(
            f"--device {asked} would put {here} processes on one GPU; use --device cuda, and choose the GPUs with "
            "CUDA_VISIBLE_DEVICES"
        )
    return str(asked)
