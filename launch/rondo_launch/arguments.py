"""What the public functions take."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

FilePath = str | os.PathLike[str]
Player = FilePath | Callable[..., Any]
Changes = Mapping[str, Any] | Sequence[str]
"""Values by their dotted keys, or `KEY=VALUE` strings as `--set` takes them."""
