"""Rondo on ROS 2. Only `nodes` and `planner` import ROS; all that decides anything runs without it.

This package is private: `rondo_launch` holds the public API.
"""

__all__: list[str] = []
