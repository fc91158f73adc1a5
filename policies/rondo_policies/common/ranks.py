"""What the processes of one run tell each other. In a run of one process, nothing is sent or copied.

Every rank must make the same calls in the same order, so no call may depend on anything that only one of them knows.
Only tensors and JSON travel: torch's `*_object` collectives would unpickle whatever arrives.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed, nn

from rondo_core.errors import RondoError
from rondo_policies.common.forks import Forks, forked
from rondo_sim.common.capture import outside
from rondo_sim.common.cores import sharing_cores

Plain = TypeVar("Plain")
_forks: Forks | None = None
"""If the ranks are no torchrun's."""


@contextmanager
def on_this_machine(processes: int) -> Iterator[None]:
    """Within the block there are so many ranks, each with its share of the cores. Only the first leaves it."""
    global _forks
    if processes == 1:
        yield
        return
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # OpenMP's threads do not survive a fork.
    try:
        with sharing_cores(processes), forked(processes) as _forks:
            yield
    finally:
        _forks = None
        torch.set_num_threads(threads)


def count() -> int:
    return _forks.count if _forks else distributed.get_world_size() if distributed.is_initialized() else 1


def index() -> int:
    return _forks.index if _forks else distributed.get_rank() if distributed.is_initialized() else 0


def leads() -> bool:
    """Whether this is the rank that writes the files."""
    return index() == 0


def share(total: int) -> int:
    """Each rank's part. It is rounded up, so that all have tensors of the same shapes and take the same steps."""
    return -(-total // count())


def stacked(values: Tensor) -> Tensor:
    """Every rank's, `[rank, ...]`."""
    if count() == 1:
        return values[None]
    if _forks:
        everyones = _forks.exchange(values.detach().numpy().tobytes())
        return torch.frombuffer(everyones, dtype=values.dtype).view(-1, *values.shape)
    # gloo writes from a thread of its own, which may not touch the tensors of a rollout's inference mode.
    with torch.inference_mode(False), _in_touch():
        parts = [values.new_empty(values.shape) for _ in range(count())]
        distributed.all_gather(parts, values.contiguous())
    return torch.stack(parts)


def gathered(value: Any) -> list[Any]:
    """Every rank's plain value, in their order. Tuples may come back as lists."""
    if count() == 1:
        return [value]
    text = json.dumps(value).encode()
    longest = int(stacked(torch.tensor([len(text)])).max())
    texts = stacked(torch.frombuffer(bytearray(text.ljust(longest)), dtype=torch.uint8))
    return [json.loads(each.tobytes()) for each in texts.numpy()]


def leaders(value: Plain) -> Plain:
    """The first rank's plain value."""
    return gathered(value)[0]


def wait() -> None:
    """Until every rank has come this far."""
    stacked(torch.zeros(1))


def average_gradients(parameters: Iterable[nn.Parameter], *figures: Tensor) -> None:
    """Any `figures` are averaged too, in place. rsl-rl's own reduction cannot take channels-last gradients."""
    if count() > 1:
        gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
        with _as_one([*gradients, *figures]) as packed:
            _add_up(packed)
            packed /= count()


@outside
def _add_up(values: Tensor) -> None:
    if _forks:
        values.copy_(stacked(values).sum(0))
    else:
        with _in_touch():
            distributed.all_reduce(values)


def copy_leader(*modules: nn.Module) -> None:
    """Take the first rank's weights."""
    if count() > 1:
        with _as_one([weights for module in modules for weights in module.state_dict().values()]) as packed:
            packed.copy_(stacked(packed)[0])


@contextmanager
def _as_one(tensors: list[Tensor]) -> Iterator[Tensor]:
    """One vector to send, which is then written back. The networks are small, so it is messages that cost."""
    packed = torch.cat([tensor.flatten() for tensor in tensors])
    yield packed
    for tensor, part in zip(tensors, packed.split([tensor.numel() for tensor in tensors]), strict=True):
        tensor.copy_(part.view_as(tensor))


@contextmanager
def _in_touch() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise
    except RuntimeError as error:  # All that gloo raises, and the base of NCCL's errors.
        raise RondoError(
            f"rank {index()} lost touch with another, which was killed or has said why it stopped; `--resume` goes on "
            f"from the last checkpoint ({str(error).splitlines()[0].partition('. ')[0]})"
        ) from None
