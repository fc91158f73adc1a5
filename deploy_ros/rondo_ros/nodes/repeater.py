"""The holding loop: it repeats a command between control steps, for a robot that expects a faster stream."""

import threading
import time
from collections.abc import Callable


class Repeater:
    """A thread of its own, which only hands bytes to the middleware, so a slow control step does not hold it up.

    A command is repeated for at most `lifetime` seconds, so that a node that hangs cannot undo its watchdog's stop.
    """

    def __init__(self, publish: Callable[[bytes], None], rate: float | None, lifetime: float) -> None:
        self._publish, self._lifetime = publish, lifetime
        self._data: bytes | None = None
        self._given = self._due = 0.0
        self._period = 1 / rate if rate else 0.0
        self._changed = threading.Condition()
        """Held while publishing, so that no repeat of a command follows the next."""
        if rate:
            threading.Thread(target=self._repeat, name="repeater", daemon=True).start()

    def send(self, data: bytes | None) -> None:
        """At once. After None, nothing more is sent."""
        with self._changed:
            self._data, self._given = data, time.monotonic()
            self._due = self._given + self._period
            if data is not None:
                self._publish(data)
            self._changed.notify()

    def _repeat(self) -> None:
        while True:
            with self._changed:
                now = time.monotonic()
                if self._data is None or now - self._given > self._lifetime:
                    self._changed.wait()
                    continue
                if now >= self._due:
                    self._publish(self._data)
                    self._due = max(self._due + self._period, time.monotonic() + self._period / 2)
                pause = self._due - time.monotonic()
            time.sleep(max(0.0, pause))
