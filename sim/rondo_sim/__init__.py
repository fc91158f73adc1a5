"""Scenes, physics backends, sensors, games and scripted players, on tensors shaped `[world, robot, ...]`.

This package is private: `rondo_launch` holds the public API.
"""

__all__: list[str] = []
