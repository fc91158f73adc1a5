"""A match as a video."""
