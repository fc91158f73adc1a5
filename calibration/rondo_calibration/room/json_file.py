"""A JSON object from a user's file."""

import json
from pathlib import Path
from typing import Any

from rondo_core.errors import RondoError

MAX_BYTES = 20_000_000


def read_json(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise RondoError(f"{path} is over {MAX_BYTES:,} bytes, the limit")
    try:
        values = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise RondoError(f"{path} is not JSON: {error}") from None
    if not isinstance(values, dict):
        raise RondoError(f"{path} holds no JSON object")
    return values
