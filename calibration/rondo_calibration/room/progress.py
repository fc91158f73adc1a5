"""The progress bar of every stage."""

import sys
from collections.abc import Iterable

from tqdm import tqdm


def progress_bar(title: str, items: Iterable | None = None, total: float | None = None) -> tqdm:
    """In a log file, where each redraw is one more line, it is redrawn seldom."""
    form = "{desc}: {percentage:3.0f}%|{bar:20}| {elapsed}<{remaining}{postfix}"
    return tqdm(items, title, total, bar_format=form, mininterval=0.2 if sys.stderr.isatty() else 30)
