"""From a failed allocation to the setting to lower."""

import re
from collections.abc import Callable

from rondo_core.errors import RondoError

FAILED = re.compile(r"out of memory|(can't|could not|cannot|failed to) allocate|bad_alloc|alloc_failed", re.IGNORECASE)
"""torch, CUDA's libraries, Warp, MuJoCo and ONNX Runtime have no class of error in common."""
PLAYING = "lower --episodes, or teams or arena.obstacles with --set"
MENDS = {
    "train": "lower training.worlds or training.steps, or raise training.minibatches; --resume takes all three",
    "demo": "close other programs, or run `rondo train pursuit` with a lower training.worlds",
    "eval": PLAYING,
    "league": f"{PLAYING}; for --exploit, lower training.worlds",
    "play": "lower teams or arena.obstacles with --set",
}


def explained(command: str, run: Callable[[], int]) -> int:
    try:
        return run()
    except RondoError:
        raise
    except Exception as error:
        if command not in MENDS or not (isinstance(error, MemoryError) or FAILED.search(str(error))):
            raise
        place = "the GPU" if re.search(r"cuda|cublas|cudnn", str(error), re.IGNORECASE) else "this machine"
        raise RondoError(f"{place} ran out of memory; {MENDS[command]}") from None
