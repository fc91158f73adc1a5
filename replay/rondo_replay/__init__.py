"""What happened in a match: statistics, reports, video, and checks of a log against its policy.

This package is private: `rondo_launch` holds the public API.
"""

__all__: list[str] = []
