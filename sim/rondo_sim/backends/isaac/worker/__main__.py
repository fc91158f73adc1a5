"""Builds the scene of the first request on standard input, and steps it for each later one."""

import os
import pickle
import sys
from contextlib import suppress

from . import Refusal
from .start import start


def serve() -> None:
    # Isaac Lab and its kernels print as they please, so replies take standard output away from them.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def reply(value: object) -> None:
        pickle.dump(value, replies)
        replies.flush()

    scene = pickle.load(sys.stdin.buffer)
    try:
        lab = start(**scene)
    except Refusal as refusal:
        return reply(str(refusal))
    reply(None)
    import torch  # Only now, so that `start` explains an environment that lacks it.

    with suppress(EOFError):
        while True:
            sent = [torch.tensor(each, device=scene["device"]) for each in pickle.load(sys.stdin.buffer)]
            lab.step(*sent)
            reply([each.cpu().numpy() for each in sent[:2]])


serve()
