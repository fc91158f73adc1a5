"""Importing and calling a lab's own Python, so that what goes wrong is traced to its line."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from rondo_core.code_names import code_file
from rondo_core.errors import RondoError
from rondo_core.settings import suggest


def import_named(name: str, kind: str) -> Any:
    """The function or class in `file.py:name` or `package.module:name`. This runs it, so it must be the user's word."""
    (source, _, attribute), file = name.rpartition(":"), code_file(name)
    if file and not file.is_file():
        raise RondoError(f"there is no file {file}, for the {kind} {attribute}")
    with traced(source, str(file.resolve()) if file else None, f"{kind}.py:{attribute}"):
        module = _run(file.resolve()) if file else importlib.import_module(source)
    if not callable(target := getattr(module, attribute, None)):
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
        hint = f"; {suggest(attribute, own)}" if own else ""
        raise RondoError(f"{source} has no function or class '{attribute}'{hint}")
    return target


def source_of(target: Any) -> tuple[str | None, int]:
    """The file and the first line of what a call runs."""
    target = inspect.unwrap(getattr(target, "func", target))
    for function in (target, getattr(target, "forward", None), target.__call__):
        if code := getattr(function, "__code__", None):
            return code.co_filename, code.co_firstlineno
    return None, 0


def line_in(file: str | None, error: BaseException) -> int | None:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    return lines[-1] if lines else None


@contextmanager
def traced(name: str, file: str | None, as_a_file: str = "") -> Iterator[None]:
    """What the block prints is kept out of a command's JSON. `as_a_file` is suggested for a module that is absent."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except RondoError:
        raise
    except SyntaxError as error:
        raise RondoError(f"{error.filename}, line {error.lineno}: SyntaxError: {error.msg}") from error
    except (Exception, SystemExit) as error:
        if file is None:  # A module that is being imported: the first frame that is neither ours nor Python's.
            machinery = ("<frozen", *importlib.__path__, __file__, inspect.getfile(contextmanager))
            frames = (frame.filename for frame in traceback.extract_tb(error.__traceback__))
            file = next((each for each in frames if not each.startswith(machinery)), None)
        where = f"{file}, line {line}" if (line := line_in(file, error)) else name
        absent = isinstance(error, ModuleNotFoundError) and not line and bool(as_a_file)
        mend = f"; install it, or name its file, as in {as_a_file}" * absent
        raise RondoError(f"{where}: {type(error).__name__}: {error}{mend}") from error


def _run(file: Path) -> ModuleType:
    """As a module, afresh each time, so that an edit counts at once. It may import the files beside it."""
    module = ModuleType(f"rondo_own_{file.stem}")
    module.__file__, sys.modules[module.__name__] = str(file), module
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module
