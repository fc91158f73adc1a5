"""Rondo's Python API, and the `rondo` command. The names in `__all__` are public, and every module is private."""

from rondo_core import Policy, RondoError, read_log
from rondo_launch.api import evaluate, load_policy, parallel_env, play, train, vec_env

__all__ = ["Policy", "RondoError", "evaluate", "load_policy", "parallel_env", "play", "read_log", "train", "vec_env"]
