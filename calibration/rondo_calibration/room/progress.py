"""The progress bar of every stage."""

import sys

from tqdm import tqdm


def progress_bar(title: str, total: float = 1.0) -> tqdm:
    """In a log file, where each redraw is one more line, it is redrawn seldom."""
    form = "{desc}: {percentage:3.0f}%|{bar:20}| {elapsed}<{remaining}{postfix}"
    return tqdm(desc=title, total=total, bar_format=form, mininterval=0.2 if sys.stderr.isatty() else 30)
