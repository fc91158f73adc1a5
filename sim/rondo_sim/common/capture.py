"""Recording a stretch of work once, to launch it again without Python: as CUDA graphs, with calls between them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial, wraps
from typing import ParamSpec

import torch

Arguments = ParamSpec("Arguments")
_recording: "Recording | None" = None


class Recording(ABC):
    """A replay works on the memory that the work had when it was recorded, and takes every branch that it took."""

    def __init__(self, device: torch.device, generators: Iterable[torch.Generator]) -> None:
        """The work may draw from these `generators`, beside the device's own."""
        self.device, self.generators = device, list(generators)
        self.parts: list[Callable[[], object]] = []

    @staticmethod
    @contextmanager
    def rehearsal(device: torch.device) -> Iterator[None]:
        """Work must have run once within this, so that it has made all that it makes on first use."""
        yield

    def record(self, work: Callable[[], None]) -> None:
        """When this returns, the work has also been done, once."""
        global _recording
        _recording = self
        try:
            with self._recorded():
                work()
        finally:
            _recording = None

    def replay(self) -> None:
        for part in self.parts:
            part()

    @abstractmethod
    @contextmanager
    def _recorded(self) -> Iterator[None]: ...

    @abstractmethod
    def interrupt(self, call: Callable[[], None]) -> None:
        """Each replay makes this call anew, here."""


def outside(function: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """For what no graph can hold, such as a backend with graphs of its own.

    It must read and write only its arguments, and tensors that are never replaced.
    """

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        global _recording
        if (recording := _recording) is None:
            return function(*args, **kwargs)
        _recording = None
        try:
            recording.interrupt(partial(function, *args, **kwargs))
        finally:
            _recording = recording

    return call


class CudaGraphs(Recording):
    """They share one pool of memory, which is safe as they always run in the same order."""

    @staticmethod
    @contextmanager
    def rehearsal(device: torch.device) -> Iterator[None]:
        """On the stream that records, since the default one cannot, and cuBLAS and autograd keep state for each."""
        ours, usual = _stream(device), torch.cuda.current_stream(device)
        ours.wait_stream(usual)
        with torch.cuda.stream(ours):
            yield
        usual.wait_stream(ours)

    def interrupt(self, call: Callable[[], None]) -> None:
        self._end()
        self.parts.append(call)
        self._begin()

    @contextmanager
    def _recorded(self) -> Iterator[None]:
        self._pool = torch.cuda.graph_pool_handle()
        torch.cuda.synchronize(self.device)
        with self.rehearsal(self.device):
            self._begin()
            try:
                yield
            finally:
                self._end()
        self.replay()  # Nothing runs while it is being captured.

    def _begin(self) -> None:
        self._graph = graph = torch.cuda.CUDAGraph()
        for generator in self.generators:
            graph.register_generator_state(generator)
        # NCCL's watchdog asks the device about its events, from a thread of its own.
        graph.capture_begin(self._pool, capture_error_mode="thread_local")

    def _end(self) -> None:
        self._graph.capture_end()
        self.parts.append(self._graph.replay)


@cache
def _stream(device: torch.device) -> torch.cuda.Stream:
    return torch.cuda.Stream(device)


RECORDINGS: dict[str, type[Recording]] = {"cuda": CudaGraphs}
"""By the type of device."""
