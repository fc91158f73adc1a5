"""Keeping what Isaac Lab prints out of a command's output."""

import ctypes
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path


@contextmanager
def quiet() -> Iterator[None]:
    """Warnings and standard output are dropped, that of C libraries too. Errors are still heard."""
    with Path(os.devnull).open("w", encoding="utf-8") as void, warnings.catch_warnings(action="ignore"):
        _flush()
        output, disabled = os.dup(1), logging.root.manager.disable
        logging.disable(logging.WARNING)
        os.dup2(void.fileno(), 1)
        try:
            with redirect_stdout(void):
                yield
        finally:
            _flush()
            os.dup2(output, 1)
            os.close(output)
            logging.disable(disabled)


def _flush() -> None:
    sys.stdout.flush()
    if os.name == "posix":
        ctypes.CDLL(None).fflush(None)
