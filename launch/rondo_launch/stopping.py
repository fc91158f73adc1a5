"""Stopping at a moment of our own choice."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, current_thread, main_thread


@contextmanager
def stop_requests() -> Iterator[Event]:
    """Turn Ctrl-C and SIGTERM into a flag, so that no update is left half applied."""
    requested = Event()
    numbers = (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ()  # No other gets signals.
    handlers = {number: signal.signal(number, lambda *_: requested.set()) for number in numbers}
    try:
        yield requested
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
