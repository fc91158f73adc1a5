"""Rondo on ROS 2. Only `nodes` and `planner` import ROS; all that decides anything runs without it.

The platforms are public, and here since a robot has no `rondo_launch`. Every module is private.
"""

from importlib import import_module

__all__ = ["AerialPlatform", "DampedPlatform", "LeggedPlatform", "Platform", "WheeledPlatform"]


def __getattr__(name: str) -> type:
    """On demand, as an executable must take over its signals before it imports anything slow."""
    if name not in __all__:
        raise AttributeError(f"module 'rondo_ros' has no attribute '{name}'")
    return getattr(import_module("rondo_ros.platforms.registry"), name)
