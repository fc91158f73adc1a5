"""A measurement is a function that returns figures, called in a process of its own."""

import json
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).parents[2]
Figures = dict[str, Any]


class Absent(Exception):
    """A peer is not installed. The message says how to get it."""


class Failed(Exception):
    """A measurement's process ended with an error."""


class Measurement:
    """`Measurement("stepping.rondo", planar=True)` stands for `benchmarks.speed.stepping.rondo(planar=True)`."""

    def __init__(self, function: str, python: Path = Path(sys.executable), /, **arguments: Any) -> None:
        self.function, self.python, self.arguments = function, python, arguments
        self._needs: list[tuple[Path | None, str]] = []

    def needing(self, path: Path | None, remedy: str) -> "Measurement":
        self._needs.append((path, remedy))
        return self

    def require(self) -> None:
        for path, remedy in self._needs:
            if path is None or not path.exists():
                raise Absent(remedy)

    def figures(self) -> Figures:
        """Equal measurements run once, however many rows use them."""
        figures = _run(self.python, self.function, json.dumps(self.arguments, sort_keys=True, default=str))
        if figures is None:
            raise Failed(f"{self.function} failed; its error is above")
        return self.arguments | figures


@cache
def _run(python: Path, function: str, arguments: str) -> Figures | None:
    print(f"Measuring {function} {arguments}", file=sys.stderr)
    began = time.monotonic()
    command = [python, "-m", f"{__package__}.worker", function, arguments]
    process = subprocess.run(command, cwd=CHECKOUT, stdout=subprocess.PIPE, text=True)
    print(f"  {process.stdout or 'Failed'} in {time.monotonic() - began:.0f} s", file=sys.stderr)
    return None if process.returncode else json.loads(process.stdout)
