"""How a user names Python of their own. Nothing here imports it."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from rondo_core.settings import suggest

_NAME = re.compile(r"(.+\.py|[^\W\d]\w*(\.\w+)*):[^\W\d]\w*")


def names_code(name: str) -> bool:
    """Whether it has the form `file.py:function` or `package.module:function`."""
    return _NAME.fullmatch(name) is not None


def _require_code(name: str) -> str:
    if not names_code(name):
        raise ValueError(f"should be file.py:name or package.module:name, not '{name}'")
    return name


CodeName = Annotated[str, AfterValidator(_require_code)]


def named_or_code(*names: str) -> AfterValidator:
    """For a setting that takes one of Rondo's own by its name, or a lab's by its code."""

    def check(name: str) -> str:
        if name not in names and not names_code(name):
            raise ValueError(f"there is no '{name}'; {suggest(name, names)}, or name your own as file.py:Class")
        return name

    return AfterValidator(check)


def code_file(name: str) -> Path | None:
    """The file in such a name, or None for a module."""
    source = name.rpartition(":")[0]
    return Path(source).expanduser() if source.endswith(".py") else None


def anchored_code(name: str, folder: Path) -> str:
    """The same name, with any file counted from `folder`."""
    file = code_file(name)
    return f"{(folder / file).parent.resolve() / file.name}:{name.rpartition(':')[2]}" if file else name


def trusted_code(name: str, sources: Collection[str]) -> str | None:
    """A stored `name`, in whichever of the user's own `sources` has its file's name or is its module."""
    (source, _, attribute), file = name.rpartition(":"), code_file(name)
    same = (each for each in sources if (Path(each).name == file.name if file else each == source))
    return next((anchored_code(f"{each}:{attribute}", Path()) for each in same), None)
