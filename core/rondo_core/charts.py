"""Saving a Matplotlib figure, marked so that it can be told from the user's own."""

from pathlib import Path
from typing import Any

from rondo_core.atomic import replacing


def save_chart(figure: Any, path: Path, **options: Any) -> None:
    """The suffix picks the format: PNG, SVG or PDF. `options` are those of `savefig`."""
    with replacing(path) as draft:
        figure.savefig(draft, metadata={"Creator": "Rondo"}, **options)
