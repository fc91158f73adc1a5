"""Running a lab's own Python, so that what goes wrong is traced to its line."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from rondo_core.code_names import code_file
from rondo_core.errors import RondoError
from rondo_core.settings import suggest

Shape = Sequence[int | None]
"""None is any length."""
_adopted: dict[str, Any] = {}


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


def adopt_code(name: str, kind: str) -> None:
    """Import what the user has just named, so that `named_code` finds it from now on."""
    _adopted[name] = _adopted[_wherever(name)] = import_named(name, kind)


def named_code(name: str, key: str, base: type | None = None) -> Any:
    """What a recipe's `key` names. A stored recipe's names are never imported: the user must have named them too."""
    if (target := _adopted.get(name) or _adopted.get(_wherever(name))) is None:
        raise RondoError(
            f"{key} needs the code {name}, which only runs if you name it: in this command's recipe, with "
            "`rondo export --code`, or with code:= for the simulator node"
        )
    if base and not (inspect.isclass(target) and issubclass(target, base)):
        raise RondoError(f"{key}: {name} should be a class that derives from rondo_launch.{base.__name__}")
    return target


def checked(function: Callable[..., Any], shapes: Sequence[Shape], *arguments: Any) -> Tensor:
    """Call a lab's function, which must return a finite tensor of one of these shapes."""
    (file, line), name = source_of(function), getattr(function, "__name__", type(function).__name__)
    with traced(name, file):
        values = function(*arguments)
    return require_tensor(values, shapes, f"{file}, line {line}: {name} returned", finite=True)


def require_tensor(values: Any, shapes: Sequence[Shape], returned: str, finite: bool) -> Tensor:
    """`returned` begins the message. Values on a GPU are not asked whether they are `finite`, which would be a wait."""
    if not isinstance(values, Tensor):
        raise RondoError(f"{returned} a {type(values).__name__}; it should return a tensor")
    if torch.compiler.is_exporting():
        return values.float()
    if not any(_fits(values, shape) for shape in shapes):
        expected = " or ".join(str(tuple(shape)) for shape in shapes).replace("None", "any")
        raise RondoError(f"{returned} the shape {tuple(values.shape)}; it should be {expected}, with worlds first")
    if finite and values.is_cpu and not values.isfinite().all():
        raise RondoError(f"{returned} values that are not finite")
    return values.float()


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


def _fits(values: Tensor, shape: Shape) -> bool:
    return values.ndim == len(shape) and all(want in (None, got) for want, got in zip(shape, values.shape, strict=True))


def _wherever(name: str) -> str:
    """The same code in any folder: a run keeps the path that it had on the machine which trained it."""
    return f"{file.name}:{name.rpartition(':')[2]}" if (file := code_file(name)) else name


def _run(file: Path) -> ModuleType:
    """As a module, afresh each time, so that an edit counts at once. It may import the files beside it."""
    module = ModuleType(f"rondo_own_{file.stem}")
    module.__file__, sys.modules[module.__name__] = str(file), module
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module
