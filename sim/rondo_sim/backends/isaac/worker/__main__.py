"""Builds the scene of the first request on standard input, and steps it for each later one."""

import os
import pickle
import sys
from contextlib import suppress

from . import Refusal


def serve() -> None:
    # Isaac Lab and its kernels print as they please, so replies take standard output away from them.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def reply(value: object) -> None:
        pickle.dump(value, replies)
        replies.flush()

    scene = pickle.load(sys.stdin.buffer)
    try:
        import warp as wp

        wp.config.enable_backward = False  # Nothing is differentiated, and this halves what is compiled.
        from .lab import Lab

        lab = Lab(**scene)
    except ModuleNotFoundError as error:
        return reply(f"finds no {error.name} in {sys.prefix}; it needs isaaclab 3.0 and mujoco-usd-converter 0.6 there")
    except Refusal as refusal:
        return reply(str(refusal))
    reply(None)
    with suppress(EOFError):
        while True:
            reply(lab.step(**pickle.load(sys.stdin.buffer)))


serve()
