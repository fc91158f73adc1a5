"""Whether a robot may move, and what it is then told."""
