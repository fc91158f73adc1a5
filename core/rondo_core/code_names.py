"""How a user names Python of their own. Nothing here imports it."""

import re
from pathlib import Path

_NAME = re.compile(r"(.+\.py|[^\W\d]\w*(\.\w+)*):[^\W\d]\w*")


def names_code(name: str) -> bool:
    """Whether it has the form `file.py:function` or `package.module:function`."""
    return _NAME.fullmatch(name) is not None


def code_file(name: str) -> Path | None:
    """The file in such a name, or None for a module."""
    source = name.rpartition(":")[0]
    return Path(source).expanduser() if source.endswith(".py") else None


def anchored_code(name: str, folder: Path) -> str:
    """The same name, with any file counted from `folder`."""
    file = code_file(name)
    return f"{(folder / file).parent.resolve() / file.name}:{name.rpartition(':')[2]}" if file else name
