"""The ranks of one machine's CPU, as forks of one process. They share what it has imported, and talk through pipes."""

import gc
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn

import torch

from rondo_core.errors import RondoError
from rondo_sim.common.onnx_graph import start_autograd

SOUND, FAILED = b"+", b"!"
"""A message begins with one of these."""


@dataclass(frozen=True)
class Forks:
    index: int
    count: int
    pipes: list[Connection]
    """The first rank's lead to all the others, and each other's to it."""

    def exchange(self, own: bytes) -> bytearray:
        """Every rank's bytes, one after another."""
        try:
            if self.index:
                self.pipes[0].send_bytes(SOUND + own)
                return bytearray(self.pipes[0].recv_bytes())
            everyones = bytearray(own)
            for pipe in self.pipes:
                message = pipe.recv_bytes()
                if message.startswith(FAILED):
                    raise RondoError(message[1:].decode(errors="replace"))
                everyones += message[1:]
            for pipe in self.pipes:
                pipe.send_bytes(everyones)
            return everyones
        except (EOFError, OSError):
            raise RondoError(
                "one of the run's processes was killed, perhaps for want of memory; `--resume` goes on from the last "
                "checkpoint"
            ) from None


def can_learn_in_a_fork() -> bool:
    """Autograd refuses to, once it has started threads for a GPU, or for the imaginary one that an export leaves."""
    if sys.platform != "linux" or torch.cuda.device_count():
        return False
    if not (child := _fork()):
        try:
            start_autograd()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


@contextmanager
def forked(count: int) -> Iterator[Forks]:
    """So many processes run the block, and only this one leaves it. It alone is heard, and raises their errors."""
    pipes, children = list[Connection](), []
    try:
        for index in range(1, count):
            ours, theirs = Pipe()
            pipes.append(ours)
            if child := _fork():
                children.append(child)
                theirs.close()
                continue
            for pipe in pipes:  # Or they would outlive the first rank, and nobody would see that it has gone.
                pipe.close()
            try:
                with _silenced():
                    yield Forks(index, count, [theirs])
            except BaseException as error:
                _fail(theirs, error)
            os._exit(0)
        yield Forks(0, count, pipes)
    finally:
        for pipe in pipes:
            pipe.close()
        for child in children:
            os.waitpid(child, 0)


def _fork() -> int:
    """The child never collects what it inherits: a dead simulation would wait for threads that only the parent has."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        if not (child := os.fork()):
            gc.freeze()
        return child
    finally:
        if collecting:
            gc.enable()


@contextmanager
def _silenced() -> Iterator[None]:
    with Path(os.devnull).open("w", encoding="utf-8") as void, redirect_stdout(void), redirect_stderr(void):
        os.dup2(void.fileno(), 1)
        os.dup2(void.fileno(), 2)
        yield


def _fail(pipe: Connection, error: BaseException) -> NoReturn:
    text = str(error) if isinstance(error, RondoError) else "".join(traceback.format_exception(error))
    with suppress(BaseException):
        pipe.send_bytes(FAILED + text.encode(errors="replace"))
    os._exit(1)
