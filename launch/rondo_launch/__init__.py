"""Rondo's Python API, and the `rondo` command. The names in `__all__` are public, and every module is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rondo_core import Policy, RondoError, read_log
from rondo_launch.api import evaluate, load_policy, parallel_env, play, train, vec_env

if TYPE_CHECKING:
    from rondo_sim.games.own.game import Game, Scene

__all__ = [
    "Game",
    "Policy",
    "RondoError",
    "Scene",
    "evaluate",
    "load_policy",
    "parallel_env",
    "play",
    "read_log",
    "train",
    "vec_env",
]


def __getattr__(name: str) -> Any:
    """These two load torch, which `rondo --help` must not."""
    if name not in ("Game", "Scene"):
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module("rondo_sim.games.own.game"), name)
