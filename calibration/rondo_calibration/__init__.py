"""From the real world to the simulator: cameras, colour, rooms and dynamics.

This package is private: `rondo_launch` holds the public API.
"""

__all__: list[str] = []
