"""Networks, learning on rsl-rl, and export.

This package is private: `rondo_launch` holds the public API.
"""

__all__: list[str] = []
