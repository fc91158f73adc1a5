"""The lab's code that the user has named, and the checks of the tensors that it returns."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from rondo_core.code_names import code_file
from rondo_core.errors import RondoError
from rondo_core.importing import import_named, source_of, traced

Shape = Sequence[int | None]
"""None is any length."""
_adopted: dict[str, Any] = {}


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


def _fits(values: Tensor, shape: Shape) -> bool:
    return values.ndim == len(shape) and all(want in (None, got) for want, got in zip(shape, values.shape, strict=True))


def _wherever(name: str) -> str:
    """The same code in any folder: a run keeps the path that it had on the machine which trained it."""
    return f"{file.name}:{name.rpartition(':')[2]}" if (file := code_file(name)) else name
