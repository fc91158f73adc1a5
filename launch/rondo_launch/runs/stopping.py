"""Stopping at a moment of our own choice."""

import signal
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import Event, current_thread, main_thread


class Terminated(KeyboardInterrupt):
    """SIGTERM has come."""


@contextmanager
def stop_requests() -> Iterator[Event]:
    """Turn Ctrl-C and SIGTERM into a flag, so that no update is left half applied."""
    requested = Event()
    with _handling((signal.SIGINT, signal.SIGTERM), requested.set):
        yield requested


def unwinding_on_sigterm() -> AbstractContextManager[None]:
    """Let SIGTERM end a command as Ctrl-C does, so that its drafts and temporary folders are removed."""

    def unwind() -> None:
        raise Terminated

    return _handling((signal.SIGTERM,), unwind)


@contextmanager
def _handling(numbers: tuple[signal.Signals, ...], handle: Callable[[], None]) -> Iterator[None]:
    numbers = numbers if current_thread() is main_thread() else ()  # No other gets signals.
    handlers = {number: signal.signal(number, lambda *_: handle()) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
